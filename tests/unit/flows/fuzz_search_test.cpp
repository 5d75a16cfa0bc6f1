#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "fuzz_probes.hpp"
#include "probe/flows/fuzz/results/naming.hpp"
#include "probe/flows/fuzz/schedule/schedule.hpp"
#include "probe/flows/fuzz/schedule/words.hpp"
#include "probe/flows/fuzz/shrinking/reductions.hpp"
#include "probe/flows/roundtrip/values.hpp"
#include "probe/flows/shrinker.hpp"
#include "probe/script/script.hpp"

namespace wireprobe {
namespace {

using namespace std::string_literals;

Probe queue() {
  return probe_sending(
      {"{\"do\":\"watch\",\"from\":0}\r\n", "{\"do\":\"post\"}\r\n", "{\"do\":\"unwatch\"}\r\n"});
}

std::vector<Probe> first_cases(const Probe& probe, std::size_t count, ScheduleOptions options = {},
                               const std::vector<Server>& servers = {}) {
  Schedule schedule({probe}, repertoire_of(servers, {probe}), {}, options);
  std::vector<Probe> probes(count);
  std::ranges::generate(probes, [&] { return schedule.next().probe; });
  return probes;
}

FuzzCase shrunk(FuzzCase input, const std::function<bool(const Bytes&)>& shows) {
  const auto keeps = [&](const auto& trials) {
    std::vector<bool> kept;
    kept.reserve(trials.size());
    for (const auto& trial : trials) kept.push_back(shows(request_of(trial.value.input.probe, 0)));
    return kept;
  };
  std::vector<Reduced> values{{std::move(input)}};
  Shrinker<Reduced>{[](const Reduced& value) { return simpler_cases(value.input, {}); },
                    [](const Reduced& value) { return value.removal; }, keeps, 16, 40}
      .shrink(values);
  return values[0].input;
}

Bytes shrunk_keeping(const Bytes& request, const Bytes& needle) {
  const auto has_needle = [&](const Bytes& bytes) { return bytes.find(needle) != Bytes::npos; };
  return request_of(shrunk({probe_sending({request})}, has_needle).probe, 0);
}

TEST(Random, GivesTheSameNumbersEverywhere) {
  // The standard fixes the 10,000th number of this engine for its default seed.
  Random random(5489);
  for (int draw = 1; draw < 10'000; ++draw) random.below(2);
  EXPECT_EQ(random.below(1'000'000), 9981545732273789042U % 1'000'000);
}

TEST(FuzzSchedule, DependsOnTheSeed) {
  EXPECT_EQ(first_cases(queue(), 30, {7}), first_cases(queue(), 30, {7}));
  EXPECT_NE(first_cases(queue(), 30, {7}), first_cases(queue(), 30, {8}));
}

TEST(FuzzSchedule, ShardsShareTheCases) {
  const std::vector<Probe> all = first_cases(queue(), 40);
  std::vector<Probe> shared = first_cases(queue(), 25, {1, 0, 2});
  std::ranges::move(first_cases(queue(), 25, {1, 1, 2}), std::back_inserter(shared));
  for (const Probe& probe : all) EXPECT_NE(std::ranges::find(shared, probe), shared.end());
}

TEST(FuzzSchedule, UndoesWhatWasNeverDoneAndRepeatsItEarly) {
  const std::vector<Step> steps = queue().steps;
  const std::vector<Probe> early = first_cases(queue(), 200);
  EXPECT_GE(std::ranges::count(early, std::vector{steps[2]}, &Probe::steps), 1);
  EXPECT_GE(std::ranges::count(early, std::vector{steps[0], steps[1], steps[2], steps[2]}, &Probe::steps), 1);
}

TEST(FuzzSchedule, KeepsToWhatDatagramsCanDo) {
  for (const Probe& probe : first_cases(queue(), 150, {}, {{.transport = Transport::udp}})) {
    EXPECT_FALSE(cut_step(probe));
    for (const Step& step : probe.steps) EXPECT_TRUE(step.action == Action::send && !step.then);
  }
}

TEST(FuzzSchedule, AlwaysGivesAProgramOnStdioSomethingToRead) {
  Probe seed = probe_sending({"a\n"});
  seed.steps.push_back({Action::shutdown});
  for (const Probe& probe : first_cases(seed, 100, {}, {{.transport = Transport::stdio}}))
    EXPECT_TRUE(has_step(probe, Action::send));
}

TEST(FuzzSchedule, EveryCaseAndItsReductionsCanBeWrittenAndReadBack) {
  Script script = parse_script(R"(
setup: [{line: hello}]
probes:
  - name: mixed
    steps:
      - {line: '{"a":[1,{"b":"é"}]}', save: {ID: '(\d+)'}}
      - {conn: two, send: "*2\r\n$3\r\nGET\r\n$1\r\nk\r\n", split: [3], then: close}
      - {conn: web, http: "PUT /a?b=${ID}", json: '{"id":"${ID}"}', expect: ok}
      - {conn: sized, send: [{send: Q}, {length: u8, of: "select 1"}]}
      - hex: 00 02 ff 01
      - send: "- a: b\n  c = d\n"
      - shutdown: main
)",
                               "probes.yaml");
  Repertoire repertoire = repertoire_of({}, script.probes);
  repertoire.waits = true;
  Schedule schedule(script.probes, repertoire, {"word"}, {3});
  script.probes.clear();
  for (std::size_t number = 0; number < 300; ++number) {
    const FuzzCase input = schedule.next();
    script.probes.push_back(input.probe);
    const std::vector<Reduced> simpler = number % 10 == 0 ? simpler_cases(input, {}) : std::vector<Reduced>();
    if (!simpler.empty()) script.probes.push_back(simpler[number % simpler.size()].input.probe);
  }
  for (std::size_t index = 0; index < script.probes.size(); ++index)
    script.probes[index].name = "p" + std::to_string(index);
  const Script back = parse_script(write_script(script, "found.yaml"), "found.yaml");
  ASSERT_EQ(back.probes.size(), script.probes.size());
  for (std::size_t index = 0; index < back.probes.size(); ++index) {
    EXPECT_EQ(fingerprint(back.probes[index]), fingerprint(script.probes[index])) << index;
  }
}

TEST(FuzzWords, LiteralsNearTheProbesWordsComeFirst) {
  Words words(R"({"command":"watch"})");
  words.add_text(R"(import faraway; one two three; KEYS = {"command", "last_seen"})");
  words.add_executable("\0somewhere\0in a sentence\0else\0WATCH\0UNWATCH\0"s);
  const std::vector<Bytes> best = words.best(100, {});
  EXPECT_EQ(std::set(best.begin(), best.begin() + 3), (std::set<Bytes>{"last_seen", "UNWATCH", "else"}));
  EXPECT_EQ(std::ranges::count(best, "faraway"), 1);
  EXPECT_EQ(std::ranges::count(best, "sentence") + std::ranges::count(best, "WATCH"), 0);
}

TEST(FuzzWords, LeaveOutSecretsAndWhatWouldStopAServer) {
  Words words("");
  words.add_text(R"("SHUTDOWN" "replicaof" "hunter22" "limit")");
  EXPECT_EQ(words.best(100, {{"PASSWORD", "hunter22"}}), std::vector<Bytes>{"limit"});
}

TEST(MutateJson, AlwaysGivesJsonWithOneMeaning) {
  Random random(1);
  std::set<Bytes> seen;
  for (int run = 0; run < 200; ++run) {
    const Bytes once = mutate_json(R"({"a":[1,"x"],"b":null})", random);
    EXPECT_TRUE(has_one_meaning(once)) << once;
    seen.insert(once);
  }
  EXPECT_GT(seen.size(), 100);
  EXPECT_FALSE(has_one_meaning(R"({"a":1,"\u0061":2})"));
  EXPECT_FALSE(has_one_meaning(R"(["\ud800"])"));
}

TEST(Shrinker, ShrinksEachValueByItsOwnProperty) {
  const std::vector<Bytes> needles{"2.5", "\"!"};
  std::vector<Bytes> values{R"({"a":[1,2.5,3],"b":"text"})", R"([[["!important"]],{"c":null}])"};
  const Shrinker<Bytes> shrinker{simpler_json, [](const Bytes& text) { return text; },
                                 [&](const auto& trials) {
                                   std::vector<bool> kept;
                                   kept.reserve(trials.size());
                                   for (const auto& trial : trials) {
                                     kept.push_back(trial.value.find(needles[trial.item]) != Bytes::npos);
                                   }
                                   return kept;
                                 }};
  shrinker.shrink(values);
  EXPECT_EQ(values, (std::vector<Bytes>{"2.5", R"("!")"}));
}

TEST(FuzzShrinking, KeepsARequestWellFormed) {
  EXPECT_EQ(shrunk_keeping("{\"a\":[1,2],\"size\":2.5,\"b\":\"text\"}\r\n", "\"size\":2.5"),
            "{\"size\":2.5}\r\n");
  EXPECT_EQ(shrunk_keeping("*3\r\n$3\r\nSET\r\n$1\r\nk\r\n$3\r\nodd\r\n", "odd"), "*1\r\n$3\r\nodd\r\n");
  const Bytes query = "\x12\x34\1\0\0\1\0\0\0\0\0\0\1a\4test\0\0\1\0\1"s;
  EXPECT_EQ(shrunk_keeping(query, "\x12"), query);
}

TEST(FuzzShrinking, FindsTheLengthThatMattersAndTheNameSaysIt) {
  const Probe seed = probe_sending({"get a\r\n"});
  const std::vector<Change> changes = changes_of(seed, 0, Approach::edit, {});
  const auto change =
      std::ranges::find(changes, "line-length-4097", [](const Change& one) { return one.what.name; });
  const FuzzCase small = shrunk(changed({seed}, 0, *change), [](const Bytes& bytes) {
    return bytes.starts_with("get") && bytes.find(Bytes(12, ' ')) != Bytes::npos;
  });
  EXPECT_EQ(request_of(small.probe, 0), "get" + Bytes(12, ' ') + "\r\n");
  EXPECT_EQ(name_for({{small}}), "get-12-spaces");
}

}  // namespace
}  // namespace wireprobe
