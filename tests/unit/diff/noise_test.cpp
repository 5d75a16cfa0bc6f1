#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <functional>
#include <random>

#include "diff/lone_server.hpp"
#include "diff/noise/times.hpp"
#include "probe/model/text.hpp"
#include "tests/unit/diff/accepting.hpp"
#include "tests/unit/diff/noisy_servers.hpp"

namespace wireprobe {
namespace {

using namespace std::string_literals;
using std::to_string;

constexpr const char* iso = "%Y-%m-%dT%H:%M:%SZ";
constexpr std::string_view url_safe = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

Bytes big_endian(long value) {
  Bytes bytes;
  for (int shift = 24; shift >= 0; shift -= 8) bytes += static_cast<char>(value >> shift);
  return bytes;
}

/// Two servers with one kind of noise, which differ in something steady about it.
struct NoisyPair {
  std::function<Bytes(World&, bool is_second)> reply;
  std::string labels;  ///< Of the one finding.

  NoisyServer server(bool is_second) const {
    return [this, is_second](World& world) { return reply(world, is_second); };
  }
};

const std::vector<NoisyPair>& pairs() {
  static const std::vector<NoisyPair> all{
      {[](World& w, bool b) { return text_member((b ? "test_" : "live_") + w.token(24)); }, "live|test"},
      {[](World& w, bool b) { return "job:" + w.token(8) + (b ? ":failed\n" : ":done\n"); }, "done|failed"},
      {[](World& w, bool b) { return text_member(w.token(b ? 12 : 21, url_safe)); },
       "21 characters|12 characters"},
      {[](World& w, bool b) { return text_member(b ? to_upper(w.uuid()) : w.uuid()); },
       "without capitals|with capitals"},
      {[](World& w, bool b) { return text_member(w.uuid(b ? '7' : '4')); },
       "a UUID of version 4|a UUID of version 7"},
      {[](World& w, bool b) {
         return text_member(to_base64((b ? "role=root;" : "role=user;") + w.token(12)));
       },
       "user|root"},
      {[](World& w, bool b) { return text_member(w.time(iso, b ? 86400 : 3600)); }, "in 1 h|in 24 h"},
      {[](World& w, bool b) { return member(to_string(w.seconds(b ? -1800 : 900))); },
       "in 15 min|30 min ago"},
      {[](World& w, bool b) { return w.time("UNTIL %a, %d %b %Y %H:%M:%S GMT\n", b ? 600 : 0); },
       "now|in 10 min"},
      {[](World& w, bool b) { return "\0\1"s + big_endian(w.seconds(b ? 3600 : 0)); }, "now|in 1 h"},
      {[](World& w, bool b) { return member(to_string(w.between(100, 199) + (b ? 300 : 0))); },
       "a smaller number|a larger number"},
      {[](World& w, bool b) { return member(to_string(w.between(1, 99999) * (b ? -1 : 1))); },
       "without a minus sign|with a minus sign"},
      {[](World& w, bool b) { return member("[" + w.shuffled({"1", "2", "3", "4", b ? "6" : "5"}) + "]"); },
       "5|6"},
      {[](World& w, bool b) { return member("[" + w.shuffled({"1", "2", "3", b ? "4,5" : "4"}) + "]"); },
       "4 elements|5 elements, with 5"},
      {[](World& w, bool b) {
         const auto row = [&](int name, int price) {
           return fmt::format(R"({{"id":"{}","n":{},"p":{}}})", w.uuid(), name, price);
         };
         return member("[" + w.shuffled({row(1, 10), row(2, b ? 21 : 20), row(3, 30), row(4, 40)}) + "]");
       },
       "20|21"},
      {[](World& w, bool b) { return text_member(w.shuffled({"a", "b", "c", b ? "guest" : "admin"})); },
       "admin|guest"},
      {[](World& w, bool b) { return w.shuffled({"a 1\n", "b 2\n", "c 3\n", b ? "d 5\n" : "d 4\n"}, ""); },
       "4|5"},
      {[](World& w, bool b) { return fmt::format("{{\"{}\":{}}}\n", w.token(12), b ? 2 : 1); }, "1|2"},
      {[](World& w, bool b) {
         const Bytes id = w.uuid();
         return fmt::format(R"({{"id":"{}","self":"/users/{}"}})", id, b ? w.uuid() : id);
       },
       "the same as .id|a value of its own"},
      {[](World& w, bool b) { return (b ? "\0\1\1\xf4"s : "\0\1\0\xc8"s) + w.bytes(4); }, "00c8|01f4"},
      {[](World& w, bool b) { return fmt::format("{{\"coin\":{},\"v\":{}}}\n", w.between(0, 1), b ? 2 : 1); },
       "1|2"},
  };
  return all;
}

std::string labels_of(const Recording& recording) {
  std::vector<Bytes> labels;
  for (const Finding& finding : compare(recording).findings) {
    for (const Group& group : finding.occurrences[0].groups) labels.push_back(group.label);
  }
  return fmt::format("{}", fmt::join(labels, "|"));
}

TEST(Noise, WhatIsSteadyAboutItIsComparedAndCanBeAccepted) {
  World world;
  for (const NoisyPair& pair : pairs()) {
    const Recording first = run({pair.server(false), pair.server(true)}, world);
    EXPECT_EQ(labels_of(first), pair.labels);
    const CompareOptions options = accepting_all(first);
    world.clock += std::chrono::hours(1000);
    EXPECT_EQ(summary(run({pair.server(false), pair.server(true)}, world, options), options), "")
        << pair.labels;
    EXPECT_NE(summary(run({pair.server(true), pair.server(false)}, world, options), options), "")
        << pair.labels;
  }
}

TEST(Noise, TwinsNeverDiffer) {
  World world;
  std::vector<NoisyServer> servers{
      [](World& w) { return w.pick({"heads\n", "tails\n"}); },
      [](World& w) { return w.pick({"OK\n", "OK\nJOB\n", "ERR busy\n"}); },
      [](World& w) { return member(to_string(w.between(0, 9) == 0 ? 1 : 0)); },
      [](World& w) { return "{" + w.shuffled({"\"x\":1", "\"y\":2"}) + "}\n"; },
      [](World& w) { return member(w.pick({"null", "\"" + w.token(8) + "\""})); },
      [](World& w) { return "\0"s + w.bytes(w.between(1, 20)); },
  };
  for (const NoisyPair& pair : pairs()) servers.push_back(pair.server(false));
  for (std::size_t index = 0; index < servers.size(); ++index) {
    for (int turn = 0; turn < 5; ++turn)
      ASSERT_EQ(labels_of(run({servers[index], servers[index]}, world)), "") << "server " << index;
  }
}

TEST(Noise, ServersThatChooseFromOtherPoolsDiffer) {
  World world;
  const Recording recording = run({[](World& w) { return text_member(w.pick({"red", "green"})); },
                                   [](World& w) { return text_member(w.pick({"blue", "black"})); }},
                                  world);
  EXPECT_EQ(labels_of(recording), "green or red|black or blue");
}

TEST(Noise, StateThatOutlivesAStartShowsInItsStep) {
  World world;
  const auto counter = [](int step) {
    return [step, total = 0](World&) mutable { return member(to_string(total += step)); };
  };
  EXPECT_EQ(labels_of(run({counter(10), counter(20)}, world)),
            "changes by 10 at each start|changes by 20 at each start");
}

TEST(Noise, OneObjectInRandomOrderDoesNotHideTheOrderOfAnother) {
  World world;
  const auto server = [](const char* steady) {
    return [=](World& w) {
      return member("[{" + w.shuffled({"\"x\":1", "\"y\":2", "\"z\":3"}) + "}," + steady + "]");
    };
  };
  EXPECT_EQ(summary(run({server(R"({"p":1,"q":2})"), server(R"({"q":2,"p":1})")}, world)), "key-order a|b");
}

TEST(Noise, AJobThatGoesToEitherSubscriberIsNoDifference) {
  Recording recording = recording_of({{}, {}}, "PUSH");
  std::mt19937 random{3};
  for (int turn = 0; turn < 20; ++turn) {
    recording.captures[0] = {{}, {}};
    for (std::size_t wanted = 1; wanted > 0; wanted = samples_wanted(recording, compare(recording)).size()) {
      for (Capture& capture : recording.captures[0]) {
        capture.samples.push_back({{{.conn = "main", .bytes = "OK\n"},
                                    {.conn = random() % 2 == 0 ? "one" : "two", .bytes = "JOB 1\n"}}});
      }
    }
    ASSERT_EQ(summary(recording), "");
  }
}

TEST(Unstable, ItsAdviceSilencesThatFieldAndNotItsNeighbour) {
  World world;
  const std::vector<std::tuple<NoisyServer, Bytes, std::string, IgnoreRule>> cases{
      {[](World& w) { return R"({"n":")" + w.token(6) + R"(","s":1})"; },
       R"({"n":"0","s":2})",
       "field: .n",
       {.field = ".n"}},
      {[](World& w) { return R"({"l":[)" + w.shuffled({"1", "2", "3", "4"}) + R"(],"s":1})"; },
       R"({"l":[1,2,3,4],"s":2})",
       "unordered: .l",
       {.unordered = ".l"}},
      {[](World& w) { return R"({"l":[)" + w.token(5, "123") + "," + w.token(5, "123") + R"(],"s":1})"; },
       R"({"l":[0,0],"s":2})",
       "field: '.l[*]'",
       {.field = ".l[*]"}},
      {[](World& w) { return http(w.pick({"201 X", "202 X"}), "", "a"); },
       http("200 X", "", "b"),
       "field: status",
       {.field = "status"}},
  };
  for (const auto& [varying, steady, advice, rule] : cases) {
    Recording recording = run({varying, [&steady = steady](World&) { return steady; }}, world);
    ASSERT_EQ(summary(recording), "value a|b, unstable a|b") << advice;
    EXPECT_EQ(compare(recording).findings[1].advice, advice);
    recording.probes[0].settings.ignore = {rule};
    EXPECT_EQ(summary(recording), "value a|b") << advice;
  }
}

TEST(Sampling, ServersThatAgreeAreSampledOnceAndAClockTwice) {
  World world;
  const NoisyServer steady = [](World&) { return member("1"); };
  const NoisyServer clock = [](World& w) { return member(to_string(w.clock.count())); };
  const Recording once = run({steady, steady}, world, {}, 5);
  EXPECT_EQ(count_samples(once), 5);
  EXPECT_FALSE(once.captures[0][0].samples[0].entries[0].clock);
  const Recording twice = run({clock, clock}, world, {}, 5);
  EXPECT_EQ(count_samples(twice), 10);
  EXPECT_TRUE(twice.captures[0][0].samples[0].entries[0].clock);
}

TEST(Sampling, OneProbeSettlesAFindingAndEachOtherProbeCounts) {
  World world;
  const std::vector<NoisyServer> servers{[](World&) { return member("1"); },
                                         [](World&) { return member(" 1"); }};
  EXPECT_EQ(count_samples(run(servers, world)), 9);
  const Recording many = run(servers, world, {}, 30);
  EXPECT_EQ(count_samples(many), 31);
  EXPECT_TRUE(compare(many).findings.at(0).confirmed);
  EXPECT_EQ(samples_wanted(many, compare(many), true).size(), 29);
}

TEST(Sampling, NoiseInANewProbeDoesNotRideOnAnAcceptedFinding) {
  World world;
  Recording recording = run({[](World&) { return member("1"); }, [](World&) { return member("2"); }}, world);
  const CompareOptions options = accepting_all(recording);
  add_probe(recording, {{member("1")}, {member("2")}});
  EXPECT_EQ(samples_wanted(recording, compare(recording, options)), std::vector<std::size_t>{1});
}

TEST(Sampling, ACoinIsNotCalledUnstableAfterReusedServers) {
  Recording recording = recording_of({{":1\r\n", ":1\r\n", ":1\r\n"}, {":2\r\n", ":1\r\n", ":1\r\n"}});
  for (Capture& capture : recording.captures[0]) capture.samples[0].reused = true;
  EXPECT_FALSE(samples_wanted(recording, compare(recording)).empty());
  recording.captures[0][0].samples.push_back({{{.conn = "main", .bytes = ":2\r\n"}}});
  recording.captures[0][1].samples.push_back({{{.conn = "main", .bytes = ":2\r\n"}}});
  EXPECT_EQ(summary(recording), "");
}

TEST(Sampling, TwoSamplesWithNoClockShowOnlyWhatIsPlain) {
  EXPECT_EQ(summary(recording_of({{member("11"), member("23")}, {member("71"), member("94")}})), "");
  EXPECT_EQ(summary(recording_of({{member("1799000001"), member("1799000002")},
                                  {member("1799500001"), member("1799500002")}})),
            "");
  EXPECT_EQ(summary(recording_of({{text_member("live_a1f"), text_member("live_9c2")},
                                  {text_member("test_b77"), text_member("test_03d")}})),
            "value a|b");
}

/// Compares a live server with one sample of each of `stored`, taken a month before.
std::string against(const std::vector<NoisyServer>& stored, const NoisyServer& live, World& world) {
  Recording recording = recording_of(Replies(1 + stored.size()));
  recording.servers = {"a", "a@stored", "b@stored"};
  recording.servers.resize(1 + stored.size());
  for (std::size_t index = 0; index < stored.size(); ++index)
    add_sample(recording.captures[0][1 + index], stored[index], world);
  drop_needless_clocks(recording);
  world.clock += std::chrono::hours(731);
  const CompareOptions options{.against_stored = true};
  sample_until_settled(recording, {live}, world, options);
  return summary(recording, options);
}

TEST(Against, UnchangedNoiseIsNoFinding) {
  World world;
  for (const NoisyPair& pair : pairs())
    EXPECT_EQ(against({pair.server(false)}, pair.server(false), world), "") << pair.labels;
}

TEST(Against, AConstantThatBecameRandomIsAFinding) {
  World world;
  const auto constant = [](const char* text) { return [=](World&) { return text_member(text); }; };
  const NoisyServer random = [](World& w) { return text_member(w.token(8)); };
  EXPECT_NE(against({constant("fixed")}, random, world), "");
  EXPECT_NE(against({constant("abcd1234")}, random, world), "");
  EXPECT_NE(against({constant("3fa9c07e"), constant("3fa9c07e")}, random, world), "");
}

TEST(Against, ASortedListThatBecameShuffledIsAFinding) {
  World world;
  EXPECT_EQ(against(
                {[](World&) { return member("[1,2,3,4,5]"); }},
                [](World& w) { return member("[" + w.shuffled({"1", "2", "3", "4", "5"}) + "]"); }, world),
            "unstable a|a@stored");
}

TEST(Against, AnExpiryThatMovedIsAFinding) {
  World world;
  const auto expiry = [](long ahead) { return [=](World& w) { return text_member(w.time(iso, ahead)); }; };
  EXPECT_EQ(against({expiry(3600)}, expiry(86400), world), "value a|a@stored");
}

/// The same for two runs of a lone server, the second so many seconds later.
std::string against_alone(const NoisyServer& stored, const NoisyServer& live, World& world,
                          long later = 2'634'567) {
  const auto run_alone = [&](const NoisyServer& server) {
    Recording recording = recording_of(Replies(1));
    do {
      add_sample(recording.captures[0][0], server, world);
    } while (!samples_wanted_alone(recording).empty());
    return recording;
  };
  Recording before = run_alone(stored);
  before.servers = {"a@stored"};
  drop_needless_clocks(before);
  world.clock += std::chrono::seconds(later);
  Recording recording = run_alone(live);
  append_servers(recording, before);
  const CompareOptions options{.against_stored = true};
  sample_until_settled(recording, {live}, world, options);
  return summary(recording, options);
}

TEST(Against, ALoneServersCapturesShowWhatWasSteady) {
  World world;
  const auto below = [](long end) {
    return [=](World& w) { return member(to_string(w.between(0, end - 1))); };
  };
  const auto list = [](const std::vector<Bytes>& items) {
    return [=](World& w) { return member("[" + w.shuffled(items) + "]"); };
  };
  const std::vector<std::pair<Bytes, NoisyServer>> cases{{"7", below(1000)},
                                                         {"[1,2]", list({"1", "2"})},
                                                         {"[1,2,3]", list({"1", "2", "3"})},
                                                         {"[1,2,3,4]", list({"1", "2", "3", "4"})}};
  for (const auto& [steady, random] : cases) {
    for (int turn = 0; turn < 5; ++turn) {
      EXPECT_EQ(against_alone([&steady = steady](World&) { return member(steady); }, random, world),
                "unstable a|a@stored")
          << steady;
      EXPECT_EQ(against_alone(random, random, world), "") << steady;
    }
  }
  for (int turn = 0; turn < 100; ++turn) ASSERT_EQ(against_alone(below(8), below(8), world), "");
  for (const NoisyPair& pair : pairs())
    EXPECT_EQ(against_alone(pair.server(false), pair.server(false), world), "") << pair.labels;
}

TEST(Against, SlowTimesAreComparedByTheirDistanceFromTheClock) {
  World world;
  for (const char* layout : {"%Y-%m-%d", "%m/%d/%Y", "%d.%m.%Y", "%A, %d %B %Y", "%b %d, %Y", "%H:%M",
                             "%I:%M %p", "%Y-%m-%d %H:%M", "%Y-%m-%dT00:00:00Z", "%m/%d/%Y, %I:%M:%S %p"}) {
    for (const char* reply : {"{{\"v\":\"{0}\"}}\n", "DUE {0} OK\n", "{{\"v\":\"{1} by {0}\"}}\n"}) {
      const auto due = [=](long ahead) {
        return [=](World& w) { return fmt::format(fmt::runtime(reply), w.time(layout, ahead), w.token(16)); };
      };
      EXPECT_EQ(against_alone(due(0), due(0), world), "") << layout << reply;
      EXPECT_EQ(against({due(7 * 86400L)}, due(7 * 86400L), world), "") << layout << reply;
      EXPECT_EQ(against_alone(due(0), due(90'000), world, 5), "value a|a@stored") << layout << reply;
    }
  }
}

TEST(Against, ConstantDatesAreComparedAsTheyAre) {
  World world;
  const auto constant = [](const char* text) { return [=](World&) { return text_member(text); }; };
  EXPECT_EQ(against_alone(constant("2027-03-01"), constant("2027-03-01"), world), "");
  for (const char* other : {"2027-03-02", "2027/03/01", "2027-3-1"})
    EXPECT_EQ(against_alone(constant("2027-03-01"), constant(other), world, 5), "value a|a@stored") << other;
}

TEST(Times, AreReadInTheUsualLayouts) {
  for (const char* text :
       {"2027-01-04T17:53:06Z", "2027-01-04 19:53:06.25+02:00", "Mon, 04 Jan 2027 17:53:06 GMT",
        "Monday, 04-Jan-27 17:53:06 GMT", "Mon Jan  4 17:53:06 2027", "04/Jan/2027:12:53:06 -0500",
        "20270104T175306Z", "1799085186", "1799085186123", "1799085186.5"}) {
    const auto time = noise::read_time(text);
    ASSERT_TRUE(time) << text;
    EXPECT_EQ(time->seconds, 1799085186) << text;
  }
  EXPECT_FALSE(noise::read_time("12345678"));
  EXPECT_FALSE(noise::read_time("17:53:06")->has_date);
}

}  // namespace
}  // namespace wireprobe
