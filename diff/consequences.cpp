#include <algorithm>
#include <map>
#include <optional>

#include "diff/causes.hpp"

namespace wireprobe {
namespace {

const Position* position_of(const Observation& observation, std::size_t server) {
  const auto found = std::ranges::find(observation.positions, server, &Position::server);
  return found == observation.positions.end() ? nullptr : &*found;
}

/// Whether `cause` keeps apart all the servers that `effect` does, of those that are in both.
bool accounts_for(const Observation& cause, const Observation& effect) {
  std::map<int, int> effect_by_cause;
  for (const Position& position : effect.positions) {
    const Position* known = position_of(cause, position.server);
    if (known == nullptr) continue;
    if (effect_by_cause.try_emplace(known->group, position.group).first->second != position.group)
      return false;
  }
  return std::ranges::any_of(
      effect_by_cause, [&](const auto& groups) { return groups.second != effect_by_cause.begin()->second; });
}

/// Whether the servers differ in closing, or in when they do, with no reply to what the step sent.
bool is_unanswered_ending(const Probe& probe, const Observation& observation) {
  const bool is_ending = observation.kind == Kind::timing
                             ? observation.topic != "replies"
                             : observation.kind == Kind::disconnect && observation.topic == "after nothing";
  return is_ending && probe.steps[observation.occurrence.step].action == Action::send;
}

/// Finds the observation, on the same connection, of which another is only a side.
class CauseFinder {
 public:
  CauseFinder(const Recording& recording, const std::vector<Observation>& observations)
      : recording_(recording), observations_(observations) {
    for (std::size_t index = 0; index < observations.size(); ++index) {
      const Observation& one = observations[index];
      const Occurrence& place = one.occurrence;
      if (place.lapsed) continue;
      const Place key{place.probe, place.conn, place.step};
      if (one.kind == Kind::disconnect) endings_.emplace(key, index);
      if (is_error_page(one)) pages_.emplace(key, index);
    }
  }

  std::optional<std::size_t> cause_of(std::size_t index) const {
    const Observation& effect = observations_[index];
    const Occurrence& place = effect.occurrence;
    if (place.lapsed || effect.kind == Kind::unstable || is_error_page(effect)) return std::nullopt;
    const auto any = [](const Observation& /*cause*/) { return true; };
    // Some close after the headers of a request, and others after its body: they differ in when they close.
    if (is_unanswered_ending(recording_.probes[place.probe], effect))
      return place.step == 0 ? std::nullopt : find(endings_, place, place.step - 1, any);
    const auto is_cause = [&](const Observation& cause) { return accounts_for(cause, effect); };
    switch (place.follows) {
      case Follows::nothing: break;
      case Follows::error_page: return find(pages_, place, place.step, is_cause);
      case Follows::ending: {
        // A server that announces the end may first wait for the rest of the request.
        const auto now = find(endings_, place, place.step, any);
        return now ? now : find(endings_, place, place.step + 1, is_cause);
      }
    }
    return std::nullopt;
  }

 private:
  using Place = std::tuple<std::size_t, std::string_view, std::size_t>;
  using Index = std::multimap<Place, std::size_t>;

  static bool is_error_page(const Observation& one) {
    return one.kind == Kind::error_text && one.one_for_the_run;
  }

  template <typename Test>
  std::optional<std::size_t> find(const Index& index, const Occurrence& place, std::size_t step,
                                  Test test) const {
    for (auto [next, end] = index.equal_range({place.probe, place.conn, step}); next != end; ++next) {
      if (test(observations_[next->second])) return next->second;
    }
    return std::nullopt;
  }

  const Recording& recording_;
  const std::vector<Observation>& observations_;
  Index endings_;
  Index pages_;
};

}  // namespace

std::vector<std::size_t> root_causes(const Recording& recording,
                                     const std::vector<Observation>& observations) {
  const CauseFinder finder{recording, observations};
  std::vector<std::size_t> roots;
  roots.reserve(observations.size());
  for (std::size_t index = 0; index < observations.size(); ++index) {
    // The chain ends: a cause is an error page, which has none, or an ending, whose own is a step earlier.
    std::size_t root = index;
    while (const auto cause = finder.cause_of(root)) root = *cause;
    roots.push_back(root);
  }
  return roots;
}

}  // namespace wireprobe
