#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "probe/flows/fuzz/json_edits.hpp"
#include "probe/flows/fuzz/keys.hpp"
#include "probe/flows/fuzz/reductions.hpp"
#include "probe/flows/fuzz/salt.hpp"
#include "probe/flows/fuzz/schedule.hpp"
#include "probe/flows/fuzz/shrink.hpp"
#include "probe/script/script.hpp"

namespace wireprobe {
namespace {

using namespace std::string_literals;

Probe probe_of(const std::vector<Bytes>& messages) {
  Probe probe{.name = "seed"};
  for (const Bytes& message : messages) {
    probe.steps.emplace_back();
    set_message(probe, probe.steps.size() - 1, message);
  }
  return probe;
}

std::set<Bytes> variants_of(const Bytes& message) {
  std::set<Bytes> variants;
  for (const Edit& edit : edits_for(message, "\r\n", {})) variants.insert(edited(message, edit));
  return variants;
}

Bytes without_key(const Bytes& message, std::string_view key) {
  for (const KeyedMember& field : find_fields(message)) {
    if (field.key.of(message) == key) return replaced(message, field.removable, "");
  }
  return "no such key";
}

const Probe queue = probe_of({
    R"({"do":"watch","topic":"t","from":0})"
    "\r\n",
    R"({"do":"post","topic":"t","keep":false})"
    "\r\n",
    R"({"do":"unwatch","topic":"t"})"
    "\r\n",
});

Schedule schedule_of(const std::vector<Probe>& probes, std::uint64_t seed, Abilities abilities = {}) {
  return {probes, read_dialect(probes, false), abilities, seed};
}

TEST(Random, GivesTheSameNumbersEverywhere) {
  // The standard fixes the 10,000th number of this engine for its default seed.
  Random random(5489);
  for (int draw = 1; draw < 10'000; ++draw) random.below(2);
  EXPECT_EQ(random.below(1'000'000), 9981545732273789042U % 1'000'000);
}

TEST(Framing, AnEditKeepsItsLengthFieldRight) {
  const auto grown = [](const Bytes& message) {
    const std::size_t at = message.rfind('v');
    return replaced(message, {at, at + 1}, "0123456789");
  };
  EXPECT_EQ(grown("*2\r\n$3\r\nGET\r\n$1\r\nv\r\n"), "*2\r\n$3\r\nGET\r\n$10\r\n0123456789\r\n");
  EXPECT_EQ(grown("set k 0 0 1\r\nv\r\n"), "set k 0 0 10\r\n0123456789\r\n");
  EXPECT_EQ(grown("PUT / HTTP/1.1\r\ncontent-length: 1\r\n\r\nv"),
            "PUT / HTTP/1.1\r\ncontent-length: 10\r\n\r\n0123456789");
  EXPECT_EQ(grown("1\r\nv\r\n"), "a\r\n0123456789\r\n");
  EXPECT_EQ(grown("\0\0\0\1v"s), "\0\0\0\n0123456789"s);
  EXPECT_EQ(grown("\1\0v"s), "\n\0"s + "0123456789");
  EXPECT_EQ(grown("get 7 v\r\n"), "get 7 0123456789\r\n");
}

TEST(Operators, CoverJson) {
  const std::set<Bytes> variants = variants_of("{\"a\":1,\"b\":\"s\"}\r\n");
  for (const char* text :
       {R"({"a":2.5,"b":"s"})", R"({"a":-0,"b":"s"})", R"({"a":9007199254740993,"b":"s"})",
        R"({"a":NaN,"b":"s"})", R"({"a":"1","b":"s"})", R"({"a":1,"b":"s\ud800"})", R"({"a":1,"b":[]})",
        R"({"b":"s"})", R"({"a":1})", R"({"b":"s","a":1})", R"({"a":1,"a":7,"b":"s"})",
        R"({"a":1,"b":"s","x":1})", R"({"a":1,"b":"s"}x)", "", "quit", "\xff\xfe\xfa"}) {
    EXPECT_TRUE(variants.contains(text + "\r\n"s)) << text;
  }
}

TEST(Operators, CoverHttpRespAndLines) {
  const std::set<Bytes> http = variants_of("GET / HTTP/1.1\r\nHost: a\r\n\r\n");
  EXPECT_TRUE(http.contains("GET / HTTP/1.1\nHost: a\n\n"));
  EXPECT_TRUE(http.contains("GET / HTTP/1.1\r\nHost : a\r\n\r\n"));
  EXPECT_TRUE(http.contains("GET / HTTP/9.9\r\nHost: a\r\n\r\n"));
  const std::set<Bytes> resp = variants_of("*2\r\n$4\r\nECHO\r\n$1\r\n1\r\n");
  EXPECT_TRUE(resp.contains("*2\r\n$4\r\nECHO\r\n$3\r\n0.1\r\n"));
  EXPECT_TRUE(resp.contains("*1\r\n$4\r\nECHO\r\n"));
  EXPECT_TRUE(resp.contains("*2\r\n$4\r\nECHO\r\n$2\r\n1\r\n"));
  const std::set<Bytes> file = variants_of("- a: x\n  b: false\n");
  EXPECT_TRUE(file.contains("- a: x\n  b: no\n"));
  EXPECT_TRUE(file.contains("- a: x\n  b: false # x\n"));
  EXPECT_TRUE(file.contains("- a: x\n  b: false\n  b: true\n"));
}

TEST(Keys, GoWithoutATrace) {
  EXPECT_EQ(without_key(R"({"a":1, "b":{"c":2}})", "a"), R"({"b":{"c":2}})");
  EXPECT_EQ(without_key(R"({"a":1, "b":{"c":2}})", "b"), R"({"a":1})");
  EXPECT_EQ(without_key(R"({"a":1, "b":{"c":2}})", "c"), R"({"a":1, "b":{}})");
  EXPECT_EQ(without_key("- a: x\n  b: y\n", "a"), "- b: y\n");
  EXPECT_EQ(without_key("- a: x\n  b: y\n", "b"), "- a: x\n");
  EXPECT_EQ(without_key("GET /?a=1&b=2 HTTP/1.1\r\nH: x\r\n\r\n", "a"), "GET /?b=2 HTTP/1.1\r\nH: x\r\n\r\n");
  EXPECT_EQ(without_key("GET /?a=1&b=2 HTTP/1.1\r\nH: x\r\n\r\n", "H"), "GET /?a=1&b=2 HTTP/1.1\r\n\r\n");
}

TEST(Keys, HaveSevenLookalikes) {
  std::vector<Bytes> keys;
  for (const Lookalike& lookalike : lookalikes_of("public")) keys.push_back(lookalike.key);
  EXPECT_EQ(keys, (std::vector<Bytes>{"public\u200b", "\u0440ublic", "public\u034f", "public\u3164",
                                      "public\ufe0f", "\uff50ublic", "Public"}));
}

TEST(Messages, LongRunsAreSpeltWithRepeat) {
  const Bytes message = "set " + Bytes(5000, 'a') + " x\r\n";
  const Probe probe = probe_of({message});
  EXPECT_EQ(probe.steps[0].parts,
            (std::vector<Part>{
                {Part::Form::send, "set "}, {Part::Form::send, "a", 5000}, {Part::Form::line, " x"}}));
  EXPECT_EQ(message_of(probe, 0), message);
}

TEST(Messages, ACutStaysBetweenTheSameBytes) {
  Probe probe = probe_of({"abc def\r\n"});
  probe.steps[0].split = {8};
  apply_edit(probe, 0, {.span = {0, 4}});
  EXPECT_EQ(probe.steps[0].split, std::vector<std::size_t>{4});
}

TEST(Salt, GoesInAndOutOfEveryFormat) {
  const Probe plain =
      probe_of({"{\"k\":\"k\",\"v\":\"kk\"}\r\n", "*2\r\n$3\r\nGET\r\n$1\r\nk\r\n", "DEL k\r\n"});
  const Probe salty = salted(plain, {"k"});
  EXPECT_EQ(message_of(salty, 0), "{\"k\":\"kqzzqz\",\"v\":\"kk\"}\r\n");
  EXPECT_EQ(message_of(salty, 1), "*2\r\n$3\r\nGET\r\n$6\r\nkqzzqz\r\n");
  EXPECT_EQ(message_of(salty, 2), "DEL kqzzqz\r\n");
  EXPECT_EQ(unsalted(salty), plain);

  Probe sent = salty;
  OwnSalt(27).put_into(sent);
  EXPECT_EQ(message_of(sent, 2), "DEL kqzbba\r\n");
  Transcript reply{{{.bytes = "kqzbba KQZBBA"}}};
  OwnSalt(27).take_out_of(reply);
  EXPECT_EQ(reply.entries[0].bytes, "kqzzqz KQZZQZ");
}

TEST(Schedule, DependsOnTheSeedAndTheNumberAlone) {
  const Schedule first = schedule_of({queue}, 7);
  const Schedule again = schedule_of({queue}, 7);
  const Schedule other = schedule_of({queue}, 8);
  std::size_t different = 0;
  for (const std::size_t number : {90'000, 500, 40, 3, 8}) {
    EXPECT_EQ(first.at(number).probe, again.at(number).probe);
    different += first.at(number).probe != other.at(number).probe ? 1 : 0;
  }
  EXPECT_GE(different, 4);
}

TEST(Schedule, UndoesWhatWasNeverDoneAndRepeatsItEarly) {
  const Step undo = queue.steps[2];
  for (std::uint64_t seed = 1; seed <= 3; ++seed) {
    const Schedule schedule = schedule_of({queue}, seed);
    std::vector<std::vector<Step>> early(200);
    for (std::size_t number = 0; number < early.size(); ++number)
      early[number] = schedule.at(number).probe.steps;
    EXPECT_GE(std::count(early.begin(), early.end(), std::vector{undo}), 1) << seed;
    EXPECT_GE(std::count(early.begin(), early.end(), std::vector{queue.steps[0], queue.steps[1], undo, undo}),
              1);
  }
}

TEST(Schedule, CutsAtEveryOffset) {
  const Schedule schedule = schedule_of({probe_of({"get a\r\n"})}, 1);
  std::set<std::size_t> cuts;
  for (std::size_t number = 0; number < 600; ++number) {
    const Probe probe = schedule.at(number).probe;
    if (probe.steps.size() == 1 && message_of(probe, 0) == "get a\r\n") {
      cuts.insert(probe.steps[0].split.begin(), probe.steps[0].split.end());
    }
  }
  EXPECT_EQ(cuts, (std::set<std::size_t>{1, 2, 3, 4, 5, 6}));
}

TEST(Schedule, KeepsToWhatDatagramsCanDo) {
  const Schedule schedule = schedule_of({queue}, 1, abilities_of({{.transport = Transport::udp}}));
  for (std::size_t number = 0; number < 300; ++number) {
    const Probe probe = schedule.at(number).probe;
    EXPECT_FALSE(cut_step(probe));
    for (const Step& step : probe.steps) EXPECT_TRUE(step.action == Action::send && !step.then);
  }
}

TEST(Schedule, EveryCaseAndItsReductionsCanBeWrittenAndReadBack) {
  Script script = parse_script(R"(
setup: [{line: hello}]
probes:
  - name: mixed
    steps:
      - {line: '{"a":[1,{"b":"é"}]}', save: {ID: '(\d+)'}}
      - {conn: two, send: "*2\r\n$3\r\nGET\r\n$1\r\nk\r\n", split: [3], then: close}
      - {send: "PUT /a?b=${ID} HTTP/1.1\r\nContent-Length: 2\r\n\r\n{}", expect: ok}
      - hex: 00 02 ff 01
      - send: "- a: b\n  c = d\n"
      - shutdown: main
)",
                               "probes.yaml");
  const Schedule schedule = schedule_of(script.probes, 3);
  script.probes.clear();
  for (std::size_t number = 0; number < 200; ++number) {
    const FuzzCase input = schedule.at(number * 37);
    script.probes.push_back(input.probe);
    for (const auto& simpler : {with_fewer_steps(input), with_fewer_bytes(input)}) {
      if (!simpler.empty()) script.probes.push_back(simpler[number % simpler.size()].probe);
    }
  }
  for (std::size_t index = 0; index < script.probes.size(); ++index) {
    script.probes[index].name = "p" + std::to_string(index);
  }
  const Script back = parse_script(write_script(script, "found.yaml"), "found.yaml");
  ASSERT_EQ(back.probes.size(), script.probes.size());
  for (std::size_t index = 0; index < back.probes.size(); ++index) {
    EXPECT_EQ(fingerprint(back.probes[index]), fingerprint(script.probes[index])) << index;
  }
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

TEST(Reductions, FindTheExactLengthThatMatters) {
  std::vector<FuzzCase> cases{{probe_of({"put " + Bytes(65'537, 'a') + "\r\n"})}};
  const auto key = [](const FuzzCase& input) { return fingerprint(input.probe); };
  const auto keeps = [](const auto& trials) {
    std::vector<bool> kept;
    kept.reserve(trials.size());
    for (const auto& trial : trials) kept.push_back(message_of(trial.value.probe, 0).size() > 1000);
    return kept;
  };
  Shrinker<FuzzCase>{with_fewer_bytes, key, keeps, 24, 40}.shrink(cases);
  EXPECT_EQ(message_of(cases[0].probe, 0).size(), 1001);
}

}  // namespace
}  // namespace wireprobe
