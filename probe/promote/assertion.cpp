#include "probe/promote/assertion.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "probe/promote/candidates.hpp"
#include "probe/promote/field.hpp"
#include "probe/report/view/wording.hpp"

namespace wireprobe {
namespace {

using Test = Condition::Test;

/// Collects conditions that hold on all the passing side, until each failing sample fails one.
class Separator {
 public:
  explicit Separator(const Evidence& evidence) : evidence_(evidence) {
    for (const Specimen& rival : evidence.failing) unseparated_.push_back(&rival);
  }

  /// Takes the condition if it holds on the passing side.
  bool take(const Condition& condition) {
    if (!holds_for_all(condition, evidence_.passing)) return false;
    std::erase_if(unseparated_, [&](const Specimen* rival) { return !holds(condition, *rival); });
    const auto is_same = [&](const Condition& known) {
      return std::tie(known.test, known.text, known.number, known.wanted) ==
             std::tie(condition.test, condition.text, condition.number, condition.wanted);
    };
    if (std::ranges::none_of(chosen, is_same)) chosen.push_back(condition);
    return true;
  }

  /// Takes those that get rid of one more rival.
  void take_useful(const std::vector<Condition>& candidates) {
    for (const Condition& condition : candidates) {
      const auto fails = [&](const Specimen* rival) { return !holds(condition, *rival); };
      if (std::ranges::any_of(unseparated_, fails)) take(condition);
    }
  }

  bool done() const { return unseparated_.empty(); }

  std::vector<Condition> chosen;

 private:
  const Evidence& evidence_;
  std::vector<const Specimen*> unseparated_;
};

bool is_about_bytes(Kind kind) {
  return kind != Kind::crash && kind != Kind::hang && kind != Kind::disconnect && kind != Kind::expectation;
}

/// Where all servers behave alike there is no rival, and the finding's own point is all there is to assert.
void take_the_point(Kind kind, const std::vector<Condition>& pointed, const Evidence& evidence,
                    Separator& separator) {
  for (const Condition& condition : pointed) {
    const bool tells = evidence.failing.empty()
                           ? condition.unmet_key.empty() || condition.wanted != condition.wanted_if_met
                           : !holds_for_all(condition, evidence.failing);
    // A style has several sides, such as the space after a colon and that after a comma.
    const bool has_more_sides = kind == Kind::whitespace && condition.wanted && separator.chosen.size() < 3;
    if (tells && (separator.chosen.empty() || has_more_sides)) separator.take(condition);
  }
}

std::optional<std::vector<Condition>> separate(Kind kind, const Step& step, const Evidence& evidence) {
  Separator separator{evidence};
  const auto pointed = pointed_candidates(kind, step, evidence);
  take_the_point(kind, pointed, evidence, separator);
  separator.take_useful(pointed);
  const auto endings = ending_candidates(evidence);
  if (!is_about_bytes(kind)) separator.take_useful(endings);
  if (!separator.done()) separator.take_useful(blunt_candidates(evidence));
  separator.take_useful(endings);
  if (!separator.done() || separator.chosen.empty()) return std::nullopt;

  // Something that is missing from a reply is also missing from no reply at all.
  if (is_about_bytes(kind) && std::ranges::none_of(separator.chosen, needs_reply))
    separator.take(negated({.test = Test::equals}));
  // How a dead server's connection ends depends on what it had read.
  if (evidence.model().running || evidence.model().status) {
    for (const Condition& ending : endings) {
      if (ending.test == Test::ending && separator.take(ending)) break;
    }
  }
  return separator.chosen;
}

/// Whether the samples of each server are all alike in the compared part, if that is so for every server.
bool all_have_steadiness(std::span<const Specimen> side, const Repetition& repetition, bool steady) {
  std::map<std::size_t, std::set<std::vector<std::string_view>>> answers;
  for (const Specimen& each : side) {
    std::vector<std::string_view> answer{name_of(each.entry().end)};
    if (repetition.pattern.empty()) {
      answer.push_back(each.bytes());
    } else {
      for (const Span& part : find_all(repetition.pattern, each.bytes()))
        answer.push_back(part.of(each.bytes()));
    }
    answers[each.server].insert(std::move(answer));
  }
  return std::ranges::all_of(answers,
                             [&](const auto& server) { return (server.second.size() == 1) == steady; });
}

/// The field that a finding marks comes before the whole reply, which may hold a clock as well.
std::optional<Repetition> choose_repetition(const Evidence& evidence) {
  std::vector<std::string> patterns;
  for (const auto* side : {&evidence.passing, &evidence.failing}) {
    for (const Specimen& each : *side) {
      if (each.marks.empty()) continue;
      const ReplyField field = field_at(each, each.marks.front());
      if (!field.name.empty()) patterns.push_back(field.lead + R"((?:"[^"]*"|\[[^\]]*|[^,}\r\n]*))");
    }
  }
  patterns.emplace_back();
  for (const std::string& pattern : patterns) {
    for (const bool steady : {true, false}) {
      Repetition repetition{steady, pattern};
      if (all_have_steadiness(evidence.passing, repetition, steady) &&
          all_have_steadiness(evidence.failing, repetition, !steady)) {
        if (!steady || !evidence.failing.empty()) return repetition;
      }
    }
  }
  return std::nullopt;
}

std::vector<Condition> exact_bytes(const Evidence& evidence) {
  constexpr std::size_t longest_pattern = 4096;
  const Specimen& model = evidence.model();
  const std::string_view bytes = model.bytes();
  if (model.gaps.empty()) return {{Test::equals, Bytes{bytes}}};
  std::vector<Condition> conditions;
  if (bytes.size() > longest_pattern) {
    std::size_t done = 0;
    for (const Span& gap : model.gaps) {
      if (gap.begin > done) conditions.push_back({Test::contains, Bytes{Span{done, gap.begin}.of(bytes)}});
      done = gap.end;
    }
    if (done < bytes.size()) conditions.push_back({Test::contains, Bytes{bytes.substr(done)}});
    return conditions;
  }
  for (const Fit fit : {Fit::kind, Fit::loose}) {
    conditions = {{.test = Test::matches,
                   .text = "^" + pattern_with_gaps(model, {0, bytes.size()}, fit) + "$",
                   .words = "exactly these bytes, but for noise"}};
    if (holds_for_all(conditions.front(), evidence.passing)) break;
  }
  return conditions;
}

/// Also moves the rest of the group to the side that it really is on.
bool claim_every_byte(const Recording& recording, Assertion& assertion) {
  const std::size_t index = assertion.place.probe;
  const Probe& probe = recording.probes[index];
  Sides alone{assertion.sides.like, {assertion.sides.like}, assertion.sides.failing};
  std::ranges::remove_copy(assertion.sides.passing, std::back_inserter(alone.failing), alone.like);
  std::set<std::pair<std::size_t, std::size_t>> failed_samples;
  for (std::size_t step = 0; step < probe.steps.size(); ++step) {
    if (!probe.steps[step].compare) continue;
    for (const std::string& conn : connections_until(probe, step)) {
      Evidence evidence{recording, alone, index, step, conn};
      evidence.add_gaps(recording, index);
      const Specimen& model = evidence.model();
      const bool ended_before =
          step > 0 && Seen{*model.transcript, step - 1, conn}.entry().end != Ending::open;
      Claim claim{step, conn, ended_before ? std::vector<Condition>{} : exact_bytes(evidence)};
      if (!model.entry().datagrams.empty() && model.gaps.empty())
        claim.conditions.push_back({.test = Test::datagrams, .sizes = model.entry().datagrams});
      const bool is_place = step == assertion.place.step && conn == assertion.place.conn;
      for (const Condition& ending : ending_candidates(evidence)) {
        const bool is_ending = ending.test == Test::ending;
        if (is_ending ? ending.wanted && !ended_before : is_place && !holds_for_all(ending, evidence.failing))
          claim.conditions.push_back(ending);
      }
      for (const Condition& condition : claim.conditions) {
        if (!holds_for_all(condition, evidence.passing)) return false;
        for (const Specimen& rival : evidence.failing) {
          if (!holds(condition, rival)) failed_samples.emplace(rival.server, rival.sample);
        }
      }
      if (!claim.conditions.empty()) assertion.claims.push_back(std::move(claim));
    }
  }
  for (const std::size_t server : assertion.sides.failing) {
    for (std::size_t sample = 0; sample < recording.captures[index][server].samples.size(); ++sample) {
      if (!failed_samples.contains({server, sample})) return false;
    }
  }
  for (const auto& [server, sample] : failed_samples) {
    if (std::erase(assertion.sides.passing, server) > 0) assertion.sides.failing.push_back(server);
  }
  std::ranges::sort(assertion.sides.failing);
  return !assertion.claims.empty();
}

Sides sides_of(const Recording& recording, const Finding& finding, std::size_t like) {
  Sides sides{.like = like};
  for (const auto& group : finding.groups) {
    auto& side = std::ranges::count(group, like) > 0 ? sides.passing : sides.failing;
    side.insert(side.end(), group.begin(), group.end());
  }
  std::ranges::sort(sides.failing);
  if (sides.passing.empty()) {
    throw Error(fmt::format("{} takes no part in {}; --like can be {}", recording.servers[like], finding.id,
                            join(server_names(recording, sides.failing), ", ")));
  }
  return sides;
}

bool claim_the_point(const Recording& recording, Kind kind, Assertion& assertion) {
  const Occurrence& place = assertion.place;
  Evidence evidence{recording, assertion.sides, place.probe, place.step, place.conn};
  evidence.add_marks(place);
  evidence.add_gaps(recording, place.probe);
  if (kind == Kind::unstable) assertion.repetition = choose_repetition(evidence);
  if (assertion.repetition) {
    assertion.claims = {{place.step, place.conn}};
    return true;
  }
  const auto conditions = separate(kind, recording.probes[place.probe].steps[place.step], evidence);
  if (conditions) assertion.claims = {{place.step, place.conn, *conditions}};
  return conditions.has_value();
}

}  // namespace

Assertion choose_assertion(const Recording& recording, const Finding& finding, std::size_t like, bool exact) {
  constexpr std::size_t most_places = 50;
  const Sides sides = sides_of(recording, finding, like);
  std::vector<const Occurrence*> places;
  places.reserve(finding.occurrences.size());
  for (const Occurrence& place : finding.occurrences) places.push_back(&place);
  // A server that takes no part in a place would pass or fail there for some other reason.
  std::ranges::stable_sort(places, std::greater{}, [](const Occurrence* place) {
    std::set<std::size_t> servers;
    for (const Group& group : place->groups) servers.insert(group.servers.begin(), group.servers.end());
    return servers.size();
  });
  places.resize(std::min(places.size(), most_places));
  for (const Occurrence* place : places) {
    if (recording.captures[place->probe][like].samples.empty()) continue;
    Assertion assertion{*place, sides};
    if (exact ? claim_every_byte(recording, assertion) : claim_the_point(recording, finding.kind, assertion))
      return assertion;
  }
  throw Error(
      fmt::format("cannot promote {}: no {}assertion holds on every capture of {} and on none of {}.\n"
                  "See `wireprobe show {}`. Narrow the finding with --only PROBE or --skip SERVER, or choose "
                  "another --like.",
                  finding.id, exact ? "exact " : "",
                  exact ? recording.servers[like] : listing(server_names(recording, sides.passing)),
                  sides.failing.empty() ? "the others" : listing(server_names(recording, sides.failing)),
                  recording.probes[places.front()->probe].name));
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
