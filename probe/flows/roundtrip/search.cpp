#include "probe/flows/roundtrip/search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "probe/flows/roundtrip/equality.hpp"
#include "probe/flows/roundtrip/values.hpp"
#include "probe/flows/shrinker.hpp"

namespace wireprobe {
namespace {

/// Between them, every type in every position, and the table of like objects that formats often compact.
constexpr std::string_view starting_values[] = {R"("a")",
                                                "1",
                                                R"({"a":"b"})",
                                                R"({"a":1,"b":true,"c":null})",
                                                R"(["a","b"])",
                                                "[1,2.5]",
                                                R"({"a":{"b":["c",1]}})",
                                                R"([{"a":1,"b":"c"},{"a":2,"b":"d"}])",
                                                R"([[1],{"a":"b"},"c"])"};

/// Values that fail alike may still have different causes, so more than one is shrunk.
constexpr std::size_t shrunk_for_each_symptom = 4;

std::string symptom_of(const Check& check) {
  const bool changed = check.result == CheckResult::changed;
  return changed ? compare_values(check.value, check.decoded).sort : std::string(name_of(check.result));
}

struct Failure {
  std::size_t index = 0;  ///< Of the case.
  Trip trip;              ///< The gravest.
  std::string symptom;    ///< On that trip.
};

/// The failing cases, by what happens to them on all pairs.
std::map<std::string, std::vector<Failure>> sort_failures(Filters& filters, const std::vector<Case>& cases,
                                                          const std::vector<Codec>& codecs) {
  const std::vector<Check> all = check_cases(filters, cases, codecs);
  std::map<std::string, std::vector<Failure>> failures;
  for (std::size_t index = 0; index < cases.size(); ++index) {
    const std::vector<Trip> trips = trips_of(cases[index], codecs);
    const auto checks = std::span(all).subspan(index * trips.size(), trips.size());
    const auto gravest = std::ranges::min_element(checks, {}, &Check::result);
    if (gravest == checks.end() || gravest->result == CheckResult::ok) continue;
    std::string symptoms;
    for (const Check& check : checks) symptoms += symptom_of(check) + ",";
    failures[symptoms].push_back({index, trips[gravest - checks.begin()], symptom_of(*gravest)});
  }
  return failures;
}

std::vector<Bytes> shrink_values(Filters& filters, const std::vector<Failure>& failures) {
  using ValueShrinker = Shrinker<Bytes>;
  const auto keeps = [&](const std::vector<ValueShrinker::Trial>& trials) {
    std::vector<Case> cases(trials.size());
    std::vector<Trip> trips;
    for (std::size_t index = 0; index < trials.size(); ++index) {
      cases[index].value = trials[index].value;
      trips.emplace_back(failures[trials[index].item].trip).item = &cases[index];
    }
    std::vector<bool> kept;
    for (const Check& check : make_trips(filters, trips)) {
      kept.push_back(symptom_of(check) == failures[trials[kept.size()].item].symptom);
    }
    return kept;
  };
  std::vector<Bytes> values;
  values.reserve(failures.size());
  for (const Failure& failure : failures) values.push_back(failure.trip.item->value);
  // Each trial starts two processes, so few are spent on speculation.
  const ValueShrinker shrinker{
      .simpler = simpler_json, .key = std::identity(), .keeps = keeps, .width = 2, .rounds = 150};
  shrinker.shrink(values);
  return values;
}

}  // namespace

std::vector<Case> generate_cases(std::size_t count, std::uint64_t seed, const std::vector<Case>& examples) {
  std::vector<Bytes> origins(std::begin(starting_values), std::end(starting_values));
  for (const Case& example : examples) {
    if (has_one_meaning(example.value)) origins.push_back(example.value);
  }
  Random random(seed);
  std::set<Bytes> seen;
  std::vector<Case> cases;
  while (cases.size() < count) {
    Bytes value = random.pick(origins);
    do {
      value = mutate_json(value, random);
    } while (random.one_in(3));
    if (!seen.insert(value).second) continue;
    cases.push_back(
        {.name = fmt::format("generated-{}-{}", seed, cases.size() + 1), .value = std::move(value)});
  }
  return cases;
}

ValueSearch search_values(Filters& filters, std::vector<Case> cases, const std::vector<Codec>& codecs) {
  std::vector<Failure> chosen;
  std::set<std::string> repeats;
  for (auto& [symptoms, alike] : sort_failures(filters, cases, codecs)) {
    std::ranges::stable_sort(alike, {},
                             [](const Failure& failure) { return failure.trip.item->value.size(); });
    for (std::size_t rank = 0; rank < alike.size(); ++rank) {
      if (rank < shrunk_for_each_symptom) {
        chosen.push_back(alike[rank]);
      } else {
        repeats.insert(alike[rank].trip.item->name);
      }
    }
  }
  const std::vector<Bytes> shrunk = shrink_values(filters, chosen);
  std::set<Bytes> listed;
  for (std::size_t index = 0; index < chosen.size(); ++index) {
    Case& item = cases[chosen[index].index];
    item.value = shrunk[index];
    if (!listed.insert(item.value).second) repeats.insert(item.name);
  }
  std::erase_if(cases, [&](const Case& item) { return repeats.contains(item.name); });
  return {check_cases(filters, cases, codecs), repeats.size()};
}

}  // namespace wireprobe
