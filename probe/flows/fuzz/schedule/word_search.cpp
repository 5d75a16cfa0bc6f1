#include "probe/flows/fuzz/schedule/word_search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "probe/flows/fuzz/cases/request.hpp"
#include "probe/flows/fuzz/cases/salt.hpp"
#include "probe/model/text.hpp"

namespace wireprobe {
namespace {

constexpr std::size_t slots_per_operator = 12;
/// Each is fuzzed like a probe of the script.
constexpr std::size_t most_known_words = 256;
/// The word of this rank is tried in its first slot about when the best word is tried in its second.
constexpr std::size_t head_start = 20;

std::size_t salts_in(std::string_view request) { return salted_names(request).size(); }

/// "unknown command foo" reads the same for any word.
Answer without_echo(Answer answer, std::string_view word) {
  answer.refusal = to_lower(answer.refusal);
  for (const Bytes& text : {to_lower(word), Bytes(unknown_word)}) {
    for (std::size_t at = 0; (at = answer.refusal.find(text, at)) != Bytes::npos;)
      answer.refusal.erase(at, text.size());
  }
  return answer;
}

}  // namespace

void WordSearch::add_slots(const FuzzCase& seed, std::size_t step, const Repertoire& repertoire) {
  if (words_.empty() || is_slow(seed.probe)) return;
  for (const Change& change : changes_of(seed.probe, step, Approach::edit, repertoire)) {
    if (change.text.find(unknown_word) == Bytes::npos || change.what.name.ends_with("-throughout")) continue;
    const auto is_alike = [&](const Slot& slot) {
      return slot.input.changes[0].what.name == change.what.name;
    };
    if (static_cast<std::size_t>(std::ranges::count_if(slots_, is_alike)) == slots_per_operator) continue;
    FuzzCase input = changed(seed, step, change);
    const Bytes request = step < input.probe.steps.size() ? request_of(input.probe, step) : "";
    // A name that the client is free to choose can be any word.
    const bool replaces_a_name = salts_in(request) < salts_in(request_of(seed.probe, step));
    if (replaces_a_name || request.find(unknown_word) == Bytes::npos || !requests_.insert(request).second)
      continue;
    input.slot = slots_.size();
    slots_.push_back({std::move(input), step});
  }
}

std::vector<FuzzCase> WordSearch::start() {
  std::vector<FuzzCase> cases;
  std::map<std::string, std::vector<std::size_t>> by_operator;
  for (const Slot& slot : slots_) {
    by_operator[slot.input.changes[0].what.name].push_back(cases.size());
    cases.push_back(slot.input);
  }
  for (const auto& [name, slots] : by_operator) {
    for (std::size_t word = 0; word < words_.size(); ++word) {
      for (std::size_t turn = 0; turn < slots.size(); ++turn) {
        const std::size_t slot = slots[(word + turn) % slots.size()];
        const std::size_t cost = slots_[slot].input.changes[0].what.rank == Rank::telling ? 1 : 2;
        order_.push_back({(word + head_start) * (turn + 1) * cost, word, slot});
      }
    }
  }
  std::ranges::sort(order_);
  return cases;
}

FuzzCase WordSearch::next() {
  const Attempt& attempt = order_[done_++];
  const Slot& slot = slots_[attempt.slot];
  FuzzCase input = slot.input;
  input.word = words_[attempt.word];
  input.changes.clear();
  replace_text(input.probe, slot.step, unknown_word, input.word);
  return input;
}

std::optional<std::size_t> WordSearch::hear(const Trial& trial) {
  if (!trial.input.slot) return std::nullopt;
  Slot& slot = slots_[*trial.input.slot];
  const Bytes& word = trial.input.word;
  bool is_known = false;
  for (std::size_t server = 0; server < trial.answers.size(); ++server) {
    const Answer answer = trial.answers[server].empty() ? Answer() : trial.answers[server][slot.step];
    if (word.empty()) {
      slot.unknown.push_back(answer);
    } else if (!trial.answers[server].empty()) {
      is_known = is_known || without_echo(answer, word) != without_echo(slot.unknown[server], word);
    }
  }
  // A key is new in each request, whatever its value; a command or a value is new once.
  const Operator& what = slot.input.changes[0].what;
  const Bytes use = what.family.empty() ? what.name : fmt::format("{} {}", slot.input.seed, slot.step);
  if (!is_known || known_.size() == most_known_words || !known_.insert(word + " " + use).second)
    return std::nullopt;
  return slot.step;
}

}  // namespace wireprobe
