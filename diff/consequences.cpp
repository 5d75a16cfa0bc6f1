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

/// Whether the servers that stayed open beside some that closed all close in the next step, with no reply.
/// Then they differ only in when they close.
bool is_late_ending(const Observation& early, const Observation& late) {
  const auto stays_open = [](const Position& position) { return position.variant == "stays open"; };
  bool any = false;
  for (const Position& position : early.positions) {
    if (!stays_open(position)) continue;
    const Position* then = position_of(late, position.server);
    if (then == nullptr || stays_open(*then)) return false;
    any = true;
  }
  return any && late.topic == "after nothing";
}

/// Finds the observation, on the same connection, of which another is only a side.
class CauseFinder {
 public:
  explicit CauseFinder(const std::vector<Observation>& observations) : observations_(observations) {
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
    if (effect.kind == Kind::disconnect) {
      if (place.step == 0) return std::nullopt;
      return find(endings_, place, place.step - 1,
                  [&](const Observation& early) { return is_late_ending(early, effect); });
    }
    const auto is_cause = [&](const Observation& cause) { return accounts_for(cause, effect); };
    switch (place.follows) {
      case Follows::nothing: break;
      case Follows::error_page: return find(pages_, place, place.step, is_cause);
      case Follows::ending: {
        // A server that announces the end may first wait for the rest of the request.
        const auto now = find(endings_, place, place.step, is_cause);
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

  const std::vector<Observation>& observations_;
  Index endings_;
  Index pages_;
};

}  // namespace

std::vector<std::size_t> root_causes(const std::vector<Observation>& observations) {
  const CauseFinder finder{observations};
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
