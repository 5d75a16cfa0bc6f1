#include "probe/flows/fuzz/schedule/plan.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace wireprobe {
namespace {

constexpr std::size_t first_turn = 100;
/// How much later an operator is due for each time that it has been to the same place.
constexpr std::size_t delay_per_repeat = 200;
constexpr std::size_t slowness = 20;

/// How much later an operator is due for each other place that it has been to.
std::size_t delay_per_place(Approach approach) {
  switch (approach) {
    case Approach::sequence:
    case Approach::cut: return 12;  // Each step means something else.
    case Approach::edit: return 50;
    case Approach::wait: return 600;  // Even skipped, minutes cost as much as a hundred other cases.
  }
  return 0;
}

}  // namespace

std::size_t Plan::turn_of(const Operator& what, Approach approach, std::size_t index) {
  const bool is_own_place = approach == Approach::sequence || approach == Approach::wait;
  std::map<Bytes, std::size_t>& places = uses_[fmt::format("{} {}", what.name, static_cast<int>(what.rank))];
  const std::size_t repeats =
      places[is_own_place ? fmt::format("{} {}", origins_.size(), index) : what.place]++;
  return first_turn + delay_per_place(approach) * (places.size() - 1) + delay_per_repeat * repeats;
}

void Plan::add(const FuzzCase& origin, std::size_t step, std::initializer_list<Approach> approaches) {
  for (const Approach approach : approaches) {
    const std::vector<Change> changes = changes_of(origin.probe, step, approach, repertoire_);
    // If its word is a new key, all else about the request has been tried without it.
    const auto is_at_word = [&](const Change& change) {
      return !origin.word.empty() && change.what.place == origin.word;
    };
    const bool has_new_key = std::ranges::any_of(changes, is_at_word);
    const std::size_t cost = is_slow(origin.probe) ? slowness : origin.word.empty() || has_new_key ? 1 : 2;
    for (std::size_t index = 0; index < changes.size(); ++index) {
      const Operator& what = changes[index].what;
      if (has_new_key && !is_at_word(changes[index])) continue;
      const std::size_t due = turn_of(what, approach, index) * static_cast<std::size_t>(what.rank) * cost;
      queue_.push({due + random_.below(due / 2), origins_.size(), step, approach, index});
    }
  }
  origins_.push_back(origin);
}

FuzzCase Plan::next() {
  const Planned planned = queue_.top();
  queue_.pop();
  const FuzzCase& origin = origins_[planned.origin];
  const std::vector<Change> changes = changes_of(origin.probe, planned.step, planned.approach, repertoire_);
  return changed(origin, planned.step, changes[planned.change]);
}

}  // namespace wireprobe
