#pragma once

#include <functional>
#include <span>
#include <string>
#include <unordered_set>
#include <vector>

namespace wireprobe {

/// Makes values as simple as they can be while they keep some property. Trying a candidate is taken to be
/// slow, and much cheaper in bulk, so all the values shrink side by side and share each call of `keeps`.
template <typename Value>
struct Shrinker {
  struct Trial {
    std::size_t item = 0;  ///< Which of the values this would replace.
    Value value;
  };

  /// Values that are strictly simpler than this one, the best first.
  std::function<std::vector<Value>(const Value&)> simpler;
  /// Once a candidate has failed, none with its key is tried for that item again.
  std::function<std::string(const Value&)> key;
  /// For each trial, whether it still has its item's property.
  std::function<std::vector<bool>(const std::vector<Trial>&)> keeps;
  std::size_t width = 32;    ///< The most trials for one item in one call of `keeps`.
  std::size_t rounds = 100;  ///< The most calls of `keeps`.

  /// Works in place, so that the values are the best so far if `keeps` throws.
  void shrink(std::span<Value> values) const {
    std::vector<std::unordered_set<std::string>> refused(values.size());
    std::vector<bool> finished(values.size());
    for (std::size_t round = 0; round < rounds; ++round) {
      std::vector<Trial> trials;
      for (std::size_t item = 0; item < values.size(); ++item) {
        if (!finished[item]) finished[item] = !propose(item, values[item], refused[item], trials);
      }
      if (trials.empty()) return;
      const std::vector<bool> kept = keeps(trials);
      // Backwards, so that an item's best success is the last to be assigned.
      for (std::size_t index = trials.size(); index-- > 0;) {
        Trial& trial = trials[index];
        if (kept[index]) {
          values[trial.item] = std::move(trial.value);
        } else {
          refused[trial.item].insert(key(trial.value));
        }
      }
    }
  }

 private:
  bool propose(std::size_t item, const Value& value, const std::unordered_set<std::string>& refused,
               std::vector<Trial>& trials) const {
    std::unordered_set<std::string> proposed;
    for (Value& candidate : simpler(value)) {
      std::string name = key(candidate);
      if (refused.contains(name) || !proposed.insert(std::move(name)).second) continue;
      trials.push_back({item, std::move(candidate)});
      if (proposed.size() == width) break;
    }
    return !proposed.empty();
  }
};

}  // namespace wireprobe
