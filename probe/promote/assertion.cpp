#include "probe/promote/assertion.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <span>
#include <tuple>

#include "probe/promote/guards.hpp"
#include "probe/promote/guesses.hpp"
#include "probe/promote/locate.hpp"
#include "probe/report/view/finding_view.hpp"
#include "probe/report/view/wording.hpp"

namespace wireprobe {
namespace {

bool holds_on_all(const Condition& condition, const Samples& samples) {
  return std::ranges::all_of(samples, [&](const Sample& sample) { return condition.holds(sample); });
}

bool fail_on_all(const Conditions& conditions, const Samples& samples) {
  return std::ranges::all_of(samples, [&](const Sample& sample) {
    return std::ranges::any_of(conditions,
                               [&](const Condition& condition) { return !condition.holds(sample); });
  });
}

/// Tries one place of a finding.
class Trial {
 public:
  Trial(const Recording& recording, const Occurrence& place, const AssertionOptions& options)
      : recording_(recording), assertion_{place, {options.like}} {
    for (const Group& group : place.groups) {
      const bool is_own = std::ranges::count(group.servers, options.like) > 0;
      for (const std::size_t server : group.servers) {
        if (samples_.contains(server)) continue;
        if (server != options.like) (is_own ? assertion_.passing : assertion_.failing).push_back(server);
        Samples& samples = samples_[server] =
            samples_of(recording, std::array{server}, place.probe, place.step, place.conn);
        mark(samples, recording, place);
        const std::size_t marked =
            group.sample(std::ranges::find(group.servers, server) - group.servers.begin());
        std::ranges::stable_partition(samples, [&](const Sample& sample) { return sample.index == marked; });
        for (Sample& sample : samples) {
          if (sample.entry.end == Ending::truncated && !options.sees_truncation)
            sample.entry.end = Ending::fin;
        }
      }
    }
  }

  /// Throws Error with the reason.
  Assertion run() && {
    const Occurrence& place = assertion_.place;
    assertion_.claims = {{place.step, place.conn}};
    if (place.kind == Kind::unstable) {
      choose_repetition();
    } else {
      choose_checks();
    }
    return std::move(assertion_);
  }

 private:
  const Samples& right() const { return samples_.at(assertion_.passing[0]); }
  std::string subject() const {
    return assertion_.place.subject.empty() ? "the reply" : shorten(one_line(assertion_.place.subject), 80);
  }

  /// All of a reply follows from a difference in its outcome, so there the mended reply is the right one.
  Samples transplants(const Samples& from, const Samples& into) const {
    const Kind kind = assertion_.place.kind;
    Samples changed;
    for (std::size_t at = 0; kind >= Kind::error_code && at < std::max(from.size(), into.size()); ++at) {
      const Sample& donor = from[at % from.size()].spots.empty() ? from[0] : from[at % from.size()];
      const Sample& host = into[at % into.size()];
      // Without spots, there is no telling where the difference is in a later sample.
      if (host.spots.empty() && !into[0].spots.empty()) continue;
      if (auto sample = transplant(donor, host, kind)) changed.push_back(std::move(*sample));
    }
    return changed;
  }

  void choose_checks() {
    const Occurrence& place = assertion_.place;
    Samples passing;
    for (const std::size_t server : assertion_.passing) append(passing, samples_.at(server));
    Samples mended;
    for (const std::size_t server : assertion_.failing)
      append(mended, transplants(right(), samples_.at(server)));
    Conditions& chosen = assertion_.claims[0].conditions;
    const auto may_choose = [&](const Condition& condition) {
      // A value that has to agree with another cannot be carried into a reply without that other.
      return holds_on_all(condition, passing) && (condition.other || holds_on_all(condition, mended)) &&
             is_lasting(condition, right()[0]);
    };
    for (std::size_t rival = 0; rival < std::max<std::size_t>(assertion_.failing.size(), 1); ++rival) {
      const Samples wrong = assertion_.failing.empty() ? Samples{} : samples_.at(assertion_.failing[rival]);
      Samples to_fail = wrong.empty() ? wrong : transplants(wrong, right());
      append(to_fail, wrong);
      if (!chosen.empty() && fail_on_all(chosen, to_fail)) continue;
      const Conditions conditions =
          guesses({right(), wrong, subject()}, place.kind, recording_.probes[place.probe].steps[place.step]);
      const auto is_good = [&](const Condition& condition) {
        return fail_on_all({condition}, to_fail) && may_choose(condition);
      };
      auto best = std::ranges::find_if(conditions, is_good);
      if (best == conditions.end()) {
        // The rest of the group may agree only in the gist.
        passing = right();
        best = std::ranges::find_if(conditions, is_good);
      }
      if (best == conditions.end()) throw Error(reason_for(conditions, wrong));
      std::ranges::copy_if(guards_of(*best, right()[0]), std::back_inserter(chosen), may_choose);
      chosen.push_back(*best);
      // A style has several sides, such as the space after a colon and that after a comma.
      for (const Condition& side : place.kind == Kind::whitespace ? conditions : Conditions{}) {
        const auto is_same_side = [&](const Condition& known) { return known.words == side.words; };
        if (chosen.size() < 3 && std::ranges::none_of(chosen, is_same_side) && is_good(side))
          chosen.push_back(side);
      }
    }
    std::erase_if(assertion_.passing, [&](std::size_t server) {
      return std::ranges::any_of(
          chosen, [&](const Condition& condition) { return !holds_on_all(condition, samples_.at(server)); });
    });
  }

  std::string reason_for(const Conditions& conditions, const Samples& wrong) const {
    const std::string& like = recording_.servers[assertion_.passing[0]];
    const std::string other = wrong.empty() ? "the others" : recording_.servers[wrong[0].server];
    const Entry& entry = right()[0].entry;
    if (!wrong.empty() && assertion_.place.kind == Kind::disconnect && entry.end == wrong[0].entry.end)
      return "the connections end in ways that a test in this language cannot tell apart";
    if (conditions.empty())
      return fmt::format("a test cannot read {} with its language's standard library", subject());
    const auto tells_apart = [&](const Condition& condition) {
      return holds_on_all(condition, right()) && fail_on_all({condition}, wrong);
    };
    if (std::ranges::any_of(conditions, tells_apart))
      return fmt::format(
          "what tells {} from {} in {} depends on another difference, on the date or on the port", like,
          other, subject());
    return fmt::format("{} varies, and nothing that {} keeps to in every sample tells it from {}", subject(),
                       like, other);
  }

  void choose_repetition() {
    Readings readings;
    for (const auto& [server, samples] : samples_) {
      for (const Sample& sample : samples) {
        if (!sample.spots.empty() && readings.size() < 50)
          append(readings, spot_readings(sample, sample.spots[0], {}, Kind::value));
      }
    }
    const bool is_about_field = !readings.empty() && !assertion_.place.whole_reply &&
                                !right()[0].spots.empty() && right()[0].spots[0].field.parent != nullptr;
    for (const Reading& items : is_about_field ? Readings{} : item_readings(right()[0], {}, nullptr))
      readings.push_back(items.then("counted"));
    if (!is_about_field) append(readings, {Reading{}, Reading{Reading::Origin::ending}});
    for (const Reading& reading : readings) {
      std::map<bool, std::vector<std::size_t>> by_steadiness;
      for (const auto& [server, samples] : samples_) {
        std::set<runtime::Texts> answers;
        for (const Sample& sample : samples) answers.insert(reading(sample).pieces);
        by_steadiness[answers.size() == 1].push_back(server);
      }
      const std::size_t like = assertion_.passing[0];
      const bool is_steady = std::ranges::count(by_steadiness[true], like) > 0;
      if (by_steadiness[false].empty() || reading(right()[0]).are()) continue;
      assertion_.repetition = {reading, is_steady};
      assertion_.passing = by_steadiness[is_steady];
      assertion_.failing = by_steadiness[!is_steady];
      std::ranges::stable_partition(assertion_.passing, [&](std::size_t server) { return server == like; });
      return;
    }
    throw Error(fmt::format("no server differs from itself in what a test can read of {}", subject()));
  }

  const Recording& recording_;
  Assertion assertion_;
  std::map<std::size_t, Samples> samples_;  ///< By server. The one that the finding marks comes first.
};

}  // namespace

Assertion choose_assertion(const Recording& recording, const Finding& finding,
                           const AssertionOptions& options) {
  constexpr std::size_t most_places = 20;
  std::vector<std::pair<std::tuple<bool, bool, std::size_t, long>, const Occurrence*>> places;
  std::set<std::size_t> servers;
  for (const Occurrence& place : finding.occurrences) {
    std::set<std::size_t> present;
    for (const Group& group : place.groups) present.insert(group.servers.begin(), group.servers.end());
    servers.insert(present.begin(), present.end());
    // Only a second sample shows what is noise. After that, the more servers and the fewer steps, the better.
    if (present.contains(options.like) && !place.is_consequence)
      places.push_back({{recording.captures[place.probe][options.like].samples.size() > 1, !place.accepted,
                         present.size(), -static_cast<long>(place.step)},
                        &place});
  }
  if (places.empty()) {
    servers.erase(options.like);
    throw Error(
        fmt::format("{} takes no part in {}; --like can be {}", recording.servers[options.like], finding.id,
                    join(server_names(recording, std::vector(servers.begin(), servers.end())), ", ")));
  }
  std::ranges::stable_sort(places, std::greater{}, [](const auto& each) { return each.first; });
  std::string reason;
  for (const auto& [rank, place] : std::span{places}.first(std::min(places.size(), most_places))) {
    if (std::get<0>(rank) != std::get<0>(places[0].first)) break;
    try {
      Assertion assertion = Trial{recording, *place, options}.run();
      if (options.exact && !assertion.repetition) claim_every_byte(recording, assertion);
      return assertion;
    } catch (const Error& error) {
      if (reason.empty()) reason = error.what();
    }
  }
  throw Error(
      fmt::format("cannot promote {}: {}.\nSee `wireprobe show {}`. An `expect` in the probe can say what is "
                  "right; then promote that.",
                  finding.id, reason, finding.id));
}

std::vector<std::string> connections_until(const Probe& probe, std::size_t step) {
  std::vector<std::string> connections;
  for (const Step& each : std::span{probe.steps}.first(step + 1)) {
    if (!each.conn.empty() && std::ranges::count(connections, each.conn) == 0)
      connections.push_back(each.conn);
  }
  return connections;
}

}  // namespace wireprobe
