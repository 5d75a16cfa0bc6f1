#include "probe/report/view/wording.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "probe/model/text.hpp"

namespace wireprobe {
namespace {

std::string shell_word(std::string_view word) {
  constexpr std::string_view safe =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789@%+=:,./-_";
  if (!word.empty() && word.find_first_not_of(safe) == std::string_view::npos) return std::string{word};
  const bool visible = one_line(word) == word;
  std::string quoted = visible ? "'" : "$'";
  for (const char byte : visible ? std::string{word} : escape(word)) {
    quoted += byte != '\'' ? std::string_view{&byte, 1} : visible ? R"('\'')" : R"(\')";
  }
  return quoted + "'";
}

}  // namespace

std::string join(std::span<const std::string> words, std::string_view separator) {
  std::string text;
  for (const std::string& word : words) text.append(&word == words.data() ? "" : separator).append(word);
  return text;
}

std::string listing(std::span<const std::string> words, std::size_t most) {
  if (words.size() < 2) return join(words, "");
  if (words.size() > most)
    return fmt::format("{} and {} more", join(words.first(most), ", "), words.size() - most);
  return join(words.first(words.size() - 1), ", ") + " and " + words.back();
}

std::string shell_command(std::span<const std::string> words) {
  std::vector<std::string> quoted;
  std::ranges::transform(words, std::back_inserter(quoted), shell_word);
  return join(quoted, " ");
}

std::string_view meaning_of(Kind kind) {
  switch (kind) {
    case Kind::crash: return "A server died";
    case Kind::hang: return "A step ran into its timeout";
    case Kind::expectation: return "A reply is not what the script expects";
    case Kind::ignored_key: return "A lookalike of a key is silently treated as absent";
    case Kind::silence: return "No server answered";
    case Kind::timing: return "A timer does the same thing at another time";
    case Kind::encoding: return "The same content is compressed or coded into other bytes";
    case Kind::split: return "The same bytes get another answer when the write is cut";
    case Kind::reply: return "The servers differ in whether they answer, how often, or whether they succeed";
    case Kind::message_order: return "The same messages arrive in a different order";
    case Kind::disconnect: return "The connection ends differently";
    case Kind::error_code: return "The servers fail with different codes";
    case Kind::error_text: return "The servers word a failure differently";
    case Kind::value: return "A field has another value, or is missing";
    case Kind::bytes: return "The bytes differ in a way that no parser explains";
    case Kind::unstable: return "A server does not answer the same way every time";
    case Kind::number: return "The same number is spelt differently";
    case Kind::escape: return "The same text is escaped differently";
    case Kind::letter_case: return "The same word is in another letter case";
    case Kind::key_order: return "The same keys come in a different order";
    case Kind::whitespace: return "The whitespace differs";
    case Kind::line_ending: return "Lines end differently";
  }
  return "";
}

std::string_view ending_words(Ending ending) {
  switch (ending) {
    case Ending::open: return "stays open";
    case Ending::fin: return "closes";
    case Ending::reset: return "resets";
    case Ending::refused: return "refuses the connection";
    case Ending::closed: return "closed by the client";
    case Ending::truncated: return "closes without close_notify";
  }
  return "";
}

std::string delay_words(Duration earliest, Duration latest) {
  const auto words = [](Duration delay) {
    const auto milliseconds = delay.count();
    if (milliseconds < 1000) return fmt::format("{} ms", milliseconds);
    if (milliseconds >= 9950) return fmt::format("{} s", (milliseconds + 500) / 1000);
    return fmt::format("{:.2g} s", static_cast<double>(milliseconds) / 1000);
  };
  return "after " + words(earliest) + (words(earliest) == words(latest) ? "" : " to " + words(latest));
}

std::string outcome_words(const Entry& entry, bool with_open) {
  std::vector<std::string> words;
  if (entry.bytes.empty() && entry.datagrams.empty()) words.emplace_back("nothing");
  if (entry.datagrams.size() > 1 || (with_open && !entry.datagrams.empty())) {
    std::vector<std::string> sizes;
    sizes.reserve(entry.datagrams.size());
    for (const std::size_t size : entry.datagrams) sizes.push_back(std::to_string(size));
    words.push_back(fmt::format("in {} of {} bytes", count_of(sizes.size(), "datagram"), listing(sizes)));
  }
  if (entry.timeout) words.emplace_back("times out");
  if (entry.unsent > 0) words.push_back(fmt::format("leaves {} unsent", count_of(entry.unsent, "byte")));
  if (entry.end != Ending::open || with_open || (entry.bytes.empty() && !entry.timeout)) {
    words.emplace_back(ending_words(entry.end));
  }
  if (!entry.alert.empty()) words.push_back("with the TLS alert " + one_line(entry.alert));
  for (const std::string& remark : entry.remarks) words.push_back(one_line(remark));
  if (entry.status) {
    words.push_back(*entry.status < 0 ? fmt::format("is killed by signal {}", -*entry.status)
                                      : fmt::format("exits with status {}", *entry.status));
  }
  if (!entry.died.empty()) words.push_back("dies with " + one_line(entry.died));
  return join(words, ", ");
}

std::string expectation_words(const Step& step) {
  std::vector<std::string> words;
  if (const auto& expect = step.expect) {
    if (expect->text) {
      words.push_back(expect->text->empty() ? "nothing" : shorten(escape(expect->text->substr(0, 400)), 200));
    }
    if (expect->match) words.push_back("a match for " + one_line(*expect->match));
    if (expect->not_match) words.push_back("no match for " + one_line(*expect->not_match));
    for (const auto& [field, value] : expect->fields)
      words.push_back(shorten(one_line(field + " = " + value.substr(0, 400)), 200));
    if (expect->end) words.push_back(fmt::format("the ending {}", name_of(*expect->end)));
  }
  for (const Save& save : step.save) {
    const std::string what = save.regex.empty() ? save.field : "a match for " + save.regex;
    const std::string where = save.regex.empty() || save.field.empty() ? "" : " in " + save.field;
    words.push_back(one_line(fmt::format("{}{} to save as {}", what, where, save.name)));
  }
  return join(words, "; ");
}

void add_remark(Lines& lines, const Piece& piece, std::size_t width) {
  if (piece.text.empty()) return;
  if (lines.empty() || columns(lines.back()) + 2 + columns(piece.text) > width) {
    for (Line& line : wrap(piece.text, width, piece.tone)) lines.push_back(std::move(line));
    return;
  }
  append(lines.back(), "  " + piece.text, piece.tone);
}

}  // namespace wireprobe
