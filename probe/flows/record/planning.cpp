#include "probe/flows/record/planning.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "probe/flows/record/http_steps.hpp"
#include "probe/flows/record/sightings.hpp"

namespace wireprobe::recorder {
namespace {

using SessionSet = std::set<std::size_t>;

/// As many sessions as one test of a suite is likely to make.
constexpr std::size_t most_joined = 8;
/// A longer prelude, in many probes, would make the script grow by the square of the traffic.
constexpr std::size_t longest_prelude = 64;

/// What is added to a probe that strays, in the order of trying.
enum class Remedy { nothing, last_writer, related_writers, all_writers, everything };

class Planner {
 public:
  explicit Planner(const Composer& composer)
      : history_(composer.history()), needs_(history_.sessions().size()) {
    for (const Issued& issued : composer.issued()) {
      for (const Place& use : issued.uses) {
        const std::size_t from = history_.steps()[issued.step].session;
        const std::size_t to = history_.steps()[history_.step_of(use)].session;
        if (from != to) needs_[to].insert(from);
      }
    }
    group_by_values();
  }

  std::vector<Plan> plans() const {
    std::vector<Plan> all;
    all.reserve(groups_.size());
    for (const Group& group : groups_) all.push_back(plan_of(group.own, {}));
    return all;
  }

  void rehearse(const Composer& composer, const Rehearsal& rehearsal, const Rehearsed& baseline) {
    note_words();
    while (std::ranges::any_of(groups_, &Group::is_open)) {
      std::vector<Group*> playing;
      std::vector<Trial> trials;
      for (Group& group : groups_) {
        if (auto plan = next_trial(group)) {
          playing.push_back(&group);
          trials.push_back({std::move(*plan)});
        }
      }
      const std::vector<Rehearsed> results = rehearsal.play(composer, trials);
      for (std::size_t index = 0; index < results.size(); ++index) {
        if (!strays(results[index], baseline, playing[index]->own))
          settle(*playing[index], trials[index].plan.prelude);
      }
    }
    join_neighbours();
  }

 private:
  struct Group {
    Span own;
    Remedy next = Remedy::nothing;
    std::set<Plan> tried;
    bool needs_all = false;  ///< Its prelude would be too long, so it joins all before it.
    bool is_open = true;
  };

  void group_by_values() {
    std::vector<std::size_t> last_user(needs_.size());
    for (std::size_t session = 0; session < needs_.size(); ++session) {
      last_user[session] = session;
      for (const std::size_t needed : needs_[session]) last_user[needed] = session;
    }
    for (std::size_t session = 0; session < needs_.size(); ++session) {
      if (groups_.empty() || groups_.back().own.end <= session) groups_.push_back({{session, session + 1}});
      Span& own = groups_.back().own;
      if (last_user[session] < own.begin + most_joined) own.end = std::max(own.end, last_user[session] + 1);
      group_of_.push_back(groups_.size() - 1);
      // Nothing shows what a session needs of those before it in its own probe.
      for (std::size_t earlier = own.begin; earlier < session; ++earlier) {
        if (writes(earlier)) needs_[session].insert(earlier);
      }
    }
  }

  /// With `more` in its prelude, and all that those need.
  Plan plan_of(Span own, const SessionSet& more) const {
    Plan plan{.own = own};
    std::vector<std::size_t> pending{more.begin(), more.end()};
    for (std::size_t session = own.begin; session < own.end; ++session)
      pending.insert(pending.end(), needs_[session].begin(), needs_[session].end());
    while (!pending.empty()) {
      const std::size_t session = pending.back();
      pending.pop_back();
      if (session < own.begin && plan.prelude.insert(session).second)
        pending.insert(pending.end(), needs_[session].begin(), needs_[session].end());
    }
    return plan;
  }

  /// Whether a session may have changed the server.
  bool writes(std::size_t session) const {
    const Span steps = history_.sessions()[session];
    return std::ranges::any_of(
        std::span{history_.steps()}.subspan(steps.begin, steps.size()), [](const History::StepView& view) {
          const bool was_refused =
              view.heard.size() == 1 && view.requests.size() == 1 &&
              std::ranges::count(view.heard[0].reply->messages, Outcome::failure, &Message::outcome) > 0;
          return !was_refused && !std::ranges::all_of(view.requests, only_reads);
        });
  }

  /// The values in each session's requests, less the commands and the headers, which all have.
  void note_words() {
    words_.resize(needs_.size());
    for (std::size_t step = 0; step < history_.steps().size(); ++step) {
      for_each_sent(history_, step, [&](const Sighting& seen) {
        if (!seen.is_in_header() && seen.field.name != "version")
          words_[history_.steps()[step].session].insert(seen.value);
        return false;
      });
    }
    for (std::size_t session = 0; session < needs_.size(); ++session) {
      if (writes(session)) writers_.push_back(session);
    }
  }

  bool is_related(std::size_t earlier, Span own) const {
    return std::ranges::any_of(
        std::span{words_}.subspan(own.begin, own.size()), [&](const std::set<Bytes>& words) {
          return std::ranges::any_of(words,
                                     [&](const Bytes& word) { return words_[earlier].contains(word); });
        });
  }

  SessionSet sessions_for(Remedy remedy, Span own) const {
    const std::span<const std::size_t> writers{writers_.begin(),
                                               std::ranges::lower_bound(writers_, own.begin)};
    SessionSet chosen;
    switch (remedy) {
      case Remedy::nothing: break;
      case Remedy::last_writer:
        if (!writers.empty()) chosen.insert(writers.back());
        break;
      case Remedy::related_writers:
        std::ranges::copy_if(writers, std::inserter(chosen, chosen.end()),
                             [&](std::size_t each) { return is_related(each, own); });
        break;
      case Remedy::all_writers: chosen.insert(writers.begin(), writers.end()); break;
      case Remedy::everything:
        for (std::size_t session = 0; session < own.begin; ++session) chosen.insert(session);
        break;
    }
    return chosen;
  }

  /// Nothing while a probe of its prelude is still being mended, since that may mend this one too.
  std::optional<Plan> next_trial(Group& group) {
    if (!group.is_open) return std::nullopt;
    const auto is_open = [&](std::size_t session) { return groups_[group_of_[session]].is_open; };
    if (std::ranges::any_of(plan_of(group.own, {}).prelude, is_open)) return std::nullopt;
    for (;; group.next = static_cast<Remedy>(static_cast<int>(group.next) + 1)) {
      Plan plan = plan_of(group.own, sessions_for(group.next, group.own));
      group.needs_all = plan.prelude.size() > longest_prelude && group.next != Remedy::nothing;
      // With everything before it, it is a part of the whole, whose result is known.
      if (group.needs_all || plan.prelude.size() == group.own.begin) {
        settle(group, group.needs_all ? SessionSet{} : plan.prelude);
        return std::nullopt;
      }
      if (group.tried.insert(plan).second) return plan;
    }
  }

  /// Whether it differed from what the client got in a way in which the whole did not.
  static bool strays(const Rehearsed& result, const Rehearsed& baseline, Span own) {
    for (std::size_t session = own.begin; session < own.end; ++session) {
      const SessionResult& now = result.sessions.at(session);
      const SessionResult& at_best = baseline.sessions.at(session);
      if (!std::ranges::includes(at_best.differences, now.differences)) return true;
      if (now.setback && (!at_best.setback || now.setback->step < at_best.setback->step)) return true;
    }
    return false;
  }

  void settle(Group& group, const SessionSet& prelude) {
    group.is_open = false;
    for (std::size_t session = group.own.begin; session < group.own.end; ++session)
      needs_[session].insert(prelude.begin(), prelude.end());
  }

  /// A probe whose prelude ends with all of the probe before it takes that in, as `GET a` does `SET a`,
  /// unless that one is a prelude of others too.
  void join_neighbours() {
    std::vector<std::size_t> users(groups_.size());
    for (const Group& group : groups_) {
      SessionSet used;
      for (const std::size_t session : plan_of(group.own, {}).prelude) used.insert(group_of_[session]);
      for (const std::size_t each : used) ++users[each];
    }
    std::vector<Group> joined;
    for (std::size_t index = 0; index < groups_.size(); ++index) {
      Group& group = groups_[index];
      if (group.needs_all) {
        joined.clear();
        group.own.begin = 0;
      } else if (index > 0 && users[index - 1] == 1 &&
                 group.own.end - joined.back().own.begin <= most_joined) {
        const SessionSet prelude = plan_of(group.own, {}).prelude;
        const Span before = joined.back().own;
        if (std::distance(prelude.lower_bound(before.begin), prelude.end()) ==
            static_cast<std::ptrdiff_t>(before.size())) {
          joined.pop_back();
          group.own.begin = before.begin;
        }
      }
      joined.push_back(std::move(group));
    }
    groups_ = std::move(joined);
  }

  const History& history_;
  std::vector<SessionSet> needs_;  ///< For each session, as are the next two.
  std::vector<std::size_t> group_of_;
  std::vector<std::set<Bytes>> words_;
  std::vector<std::size_t> writers_;
  std::vector<Group> groups_;
};

}  // namespace

std::vector<Plan> whole_plans(const History& history) {
  const std::size_t count = history.sessions().size();
  if (history.traffic().transport != Transport::stdio) return {{.own = {0, count}}};
  std::vector<Plan> plans;
  plans.reserve(count);
  for (std::size_t session = 0; session < count; ++session) plans.push_back({.own = {session, session + 1}});
  return plans;
}

std::vector<Plan> plans_by_values(const Composer& composer) { return Planner{composer}.plans(); }

std::vector<Plan> rehearsed_plans(const Composer& composer, const Rehearsal& rehearsal,
                                  const Rehearsed& baseline) {
  Planner planner{composer};
  if (composer.history().traffic().transport != Transport::stdio)
    planner.rehearse(composer, rehearsal, baseline);
  return planner.plans();
}

}  // namespace wireprobe::recorder
