#include "probe/protocol/echoes.hpp"

#include <algorithm>

#include "probe/model/ascii.hpp"
#include "probe/model/text.hpp"

namespace wireprobe {
namespace {

constexpr std::size_t remembered = 4096;

/// A long payload counts with its start only.
Bytes start_of(const Step& step, std::string_view eol) {
  Bytes start;
  for (const Part& part : step.parts) {
    if (start.size() >= remembered) break;
    start.append(part.bytes, 0, remembered).append(part.form == Part::Form::line ? eol : "");
  }
  return start;
}

}  // namespace

bool is_plain_word(std::string_view word) {
  return !word.empty() && word.size() <= 24 && is_letter(word[0]) &&
         std::ranges::all_of(word, [](char byte) { return is_letter(byte) || byte == '_' || byte == '-'; });
}

RecentlySent::RecentlySent(const Probe& probe, std::size_t step) {
  if (step >= probe.steps.size()) return;
  Bytes before;
  const std::size_t first = step - std::min(step, remembered);
  for (std::size_t index = step; index > first && before.size() < remembered; --index) {
    before.insert(0, start_of(probe.steps[index - 1], probe.settings.eol));
  }
  before.erase(0, before.size() - std::min(before.size(), remembered));
  lower_case_ = to_lower(before + start_of(probe.steps[step], probe.settings.eol));
}

bool RecentlySent::echoes(std::string_view word) const {
  const std::string_view sent = lower_case_;
  const std::string wanted = to_lower(word.substr(0, remembered));
  for (auto at = sent.find(wanted); at != Bytes::npos; at = sent.find(wanted, at + 1)) {
    const std::string_view after = sent.substr(at + wanted.size());
    const bool is_whole = (at == 0 || !is_letter(sent[at - 1])) && (after.empty() || !is_letter(after[0]));
    // A JSON key is part of the protocol, not data.
    if (is_whole && !after.starts_with("\":")) return true;
  }
  return false;
}

}  // namespace wireprobe
