#include "diff/classify/request.hpp"

#include <algorithm>

#include "probe/model/ascii.hpp"
#include "probe/model/text.hpp"
#include "probe/protocol/reader.hpp"

namespace wireprobe {
namespace {

constexpr std::size_t remembered = 4096;

bool is_plain_word(std::string_view word) {
  return !word.empty() && word.size() <= 24 && is_letter(word[0]) &&
         std::ranges::all_of(word, [](char byte) { return is_letter(byte) || byte == '_' || byte == '-'; });
}

/// The first word of each command, be it a line or a RESP array.
std::vector<std::string_view> verbs_of(std::string_view sent) {
  std::vector<std::string_view> verbs;
  for (std::size_t at = 0; at < sent.size();) {
    const auto take_line = [&] {
      const WireLine line = line_at(sent, at);
      at = line.end.end;
      return line.text.of(sent);
    };
    std::string_view line = take_line();
    const std::size_t arguments = line.starts_with('*') ? whole_number(line.substr(1)).value_or(0) : 0;
    for (std::size_t index = 0; index < arguments && at < sent.size(); ++index) {
      take_line();
      if (const auto argument = take_line(); index == 0) line = argument;
    }
    if (!line.empty()) verbs.push_back(line.substr(0, line.find(' ')));
  }
  return verbs;
}

}  // namespace

Requests::Requests(const Settings& settings)
    : hints_{.protocol = from_name<Protocol>(settings.protocol)}, eol_(settings.eol) {
  for (const IgnoreRule& rule : settings.ignore) {
    hints_.http_preset = hints_.http_preset || rule.preset == Preset::http;
    hints_.error_pages_preset = hints_.error_pages_preset || rule.preset == Preset::http_error_pages;
  }
}

void Requests::add(const Step& step) {
  step_ = &step;
  if (recent_.size() > remembered) recent_.erase(0, recent_.size() - remembered);
  const std::size_t before = recent_.size();
  for (const Part& part : step.parts) {
    hints_.head_request = hints_.head_request || part.bytes.find("HEAD ") != Bytes::npos;
    if (recent_.size() - before >= remembered) continue;
    recent_.append(part.bytes, 0, remembered).append(part.form == Part::Form::line ? eol_ : "");
  }
  step_size_ = recent_.size() - before;
  const std::string_view sent = std::string_view(recent_).substr(before);
  const std::string_view first_line = sent.substr(0, sent.find('\n'));
  const bool starts_with_method = !sent.empty() && is_upper(sent[0]);
  hints_.http_request =
      hints_.http_request || (starts_with_method && first_line.find(" HTTP/") != Bytes::npos);
  hints_.resp_request = hints_.resp_request || (sent.starts_with('*') && sent.find("\r\n$") < 12);
}

Bytes Requests::verb(std::string_view conn, std::size_t index, std::size_t count) const {
  if (step_ == nullptr || step_->conn != conn) return {};
  const auto verbs = verbs_of(std::string_view(recent_).substr(recent_.size() - step_size_));
  if (verbs.size() != count && verbs.size() != 1) return {};
  const std::string_view verb = verbs[std::min(index, verbs.size() - 1)];
  return is_plain_word(verb) ? to_upper(verb) : Bytes();
}

bool Requests::echoes(std::string_view word) const {
  const std::string sent = to_lower(recent_);
  const std::string wanted = to_lower(word.substr(0, remembered));
  for (auto at = sent.find(wanted); at != Bytes::npos; at = sent.find(wanted, at + 1)) {
    const std::string_view after = std::string_view(sent).substr(at + wanted.size());
    const bool is_whole = (at == 0 || !is_letter(sent[at - 1])) && (after.empty() || !is_letter(after[0]));
    // A JSON key is part of the protocol, not data.
    if (is_whole && !after.starts_with("\":")) return true;
  }
  return false;
}

Bytes Requests::gist(std::string_view wording) const {
  wording = wording.substr(0, 200);
  Bytes gist;
  for (std::size_t at = 0; at < wording.size();) {
    const std::size_t end = std::min(wording.find_first_of(" \t\r\n", at), wording.size());
    std::string_view word = wording.substr(at, end - at);
    at = end + 1;
    if (word.empty()) continue;
    // Quoted input may hold anything, a closing quote included, so nothing after it is trusted.
    if (!gist.empty() && word.find_first_of("'\"`\\") == 0) break;
    const bool follows_colon = gist.ends_with(": ");
    const bool leads_on = word.ends_with(':');
    while (!word.empty() && std::string_view(".,:;!?").find(word.back()) != Bytes::npos)
      word.remove_suffix(1);
    const bool is_wording = is_plain_word(word) && !echoes(word);
    if (is_wording) gist.append(word).append(leads_on ? ": " : " ");
    if (!is_wording && follows_colon) break;
  }
  std::erase(gist, ':');
  return gist;
}

}  // namespace wireprobe
