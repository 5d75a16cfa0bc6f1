#include <gtest/gtest.h>

#include "diff/confirm.hpp"
#include "tests/unit/diff/recordings.hpp"

namespace wireprobe {
namespace {

Bytes timed(const std::string& time, const std::string& error = "no") {
  return R"({"time":)" + time + R"(,"error":")" + error + "\"}\n";
}

TEST(Noise, AClockOnEveryServerIsSetAside) {
  const Recording recording =
      recording_of({{timed("1799000001"), timed("1799000003")}, {timed("1799000002"), timed("1799000004")}});
  EXPECT_EQ(summary(recording), "");
  EXPECT_EQ(compare(recording).set_aside.at(0).cause, "noise .time");
}

TEST(Noise, WhatStandsBesideItStillCounts) {
  EXPECT_EQ(summary(recording_of({{timed("1799000001"), timed("1799000003")},
                                  {timed("1799000002", "never"), timed("1799000004", "never")}})),
            "error-text a|b");
  EXPECT_EQ(summary(recording_of({{timed("1", "job 81 is lost"), timed("1", "job 17 is lost")},
                                  {timed("1", "job 52 is late"), timed("1", "job 33 is late")}})),
            "error-text a|b");
}

TEST(Noise, AWordThatDiffersAmidItIsMarkedAndSampledAgain) {
  const auto info = [](const std::string& pid, const std::string& buffer) {
    return R"({"info":"pid )" + pid + " buffer " + buffer + "\"}\n";
  };
  Recording recording =
      recording_of({{info("157", "0"), info("160", "0")}, {info("158", "8"), info("161", "8")}});
  const Comparison comparison = compare(recording);
  const std::vector<Span> marks = comparison.findings.at(0).occurrences.at(0).groups.at(1).marks.at(0);
  ASSERT_EQ(marks.size(), 1);
  EXPECT_EQ(marks[0].of(entry_of(recording, 1).bytes), "8");
  EXPECT_FALSE(samples_wanted(recording, comparison).empty());
}

TEST(Noise, ItsShapeStillCounts) {
  EXPECT_EQ(summary(recording_of({{timed("1799000001"), timed("1799000003")},
                                  {timed("1799000002000"), timed("1799000004000")}})),
            "value a|b");
}

TEST(Noise, SoDoesTheLayoutOfATime) {
  EXPECT_EQ(summary(recording_of({{timed("1799000001"), timed("1799000003")},
                                  {timed("1799000002.25"), timed("1799000004.5")}})),
            "value a|b");
}

TEST(Noise, VaryingOnOneServerIsUnstableAndComesWithItsRule) {
  Recording recording = recording_of({{timed("1"), timed("2")}, {timed("1"), timed("1")}});
  EXPECT_EQ(summary(recording), "unstable a|b");
  EXPECT_EQ(compare(recording).findings.at(0).advice, "field: .time");
  recording.probes[0].settings.ignore = {{.field = ".time"}};
  EXPECT_EQ(summary(recording), "");
}

TEST(Confirming, ADifferenceThatDoesNotRecurIsRelabelled) {
  Recording recording = recording_of({{":1\r\n", ":1\r\n"}, {":2\r\n", ":1\r\n"}});
  for (Capture& capture : recording.captures[0]) capture.samples[0].reused = true;
  EXPECT_EQ(summary(recording), "unstable a|b");
}

TEST(Confirming, ADeathStaysACrashThoughItDoesNotRecur) {
  Recording recording = recording_of({{"x", "x"}, {"", "x"}});
  for (Capture& capture : recording.captures[0]) capture.samples[0].reused = true;
  entry_of(recording, 1).died = "signal 11";
  EXPECT_EQ(summary(recording), "crash a|b");
}

TEST(Ignoring, APatternHidesItsGroupAlone) {
  Recording recording = recording_of({{http("200 OK", "", "id=1 up")}, {http("200 OK", "", "id=234 up")}});
  recording.probes[0].settings.ignore = {{.bytes = R"(id=(\d+))"}};
  EXPECT_EQ(summary(recording), "");
  entry_of(recording, 1).bytes = http("200 OK", "", "id=234 down");
  EXPECT_EQ(summary(recording), "value a|b");
}

std::string under(const IgnoreRule& rule, const Bytes& first, const Bytes& second) {
  Recording recording = recording_of({{first}, {second}});
  recording.probes[0].settings.ignore = {rule};
  return summary(recording);
}

TEST(Ignoring, AFieldHidesItsValueAllBelowItAndWhetherItIsThere) {
  const IgnoreRule rule{.field = ".meta"};
  EXPECT_EQ(under(rule, R"({"meta":{"a":1},"n":1})", R"({"n":1,"meta":[2]})"), "");
  EXPECT_EQ(under(rule, R"({"meta":1,"n":1})", R"({"n":1})"), "");
  EXPECT_EQ(under(rule, R"({"meta":1,"metadata":1})", R"({"meta":2,"metadata":2})"), "value a|b");
  EXPECT_EQ(under({.field = "status"}, http("200 X", "", "a"), http("500 X", "", "a")), "");
  EXPECT_EQ(under({.field = "status"}, http("200 X", "", "a"), http("500 X", "", "b")), "value a|b");
}

TEST(Ignoring, UnorderedHidesTheOrderAndNotTheMembers) {
  const IgnoreRule rule{.unordered = ".l"};
  EXPECT_EQ(under(rule, R"({"l":[1,2,3]})", R"({"l":[3,1,2]})"), "");
  EXPECT_EQ(under(rule, R"({"l":"a,b"})", R"({"l":"b,a"})"), "");
  EXPECT_EQ(under(rule, R"({"l":[1,2,3]})", R"({"l":[4,2,1]})"), "value a|b");
  EXPECT_EQ(under(rule, R"({"l":[1,2,2]})", R"({"l":[2,1]})"), "value a|b");
  EXPECT_EQ(under(rule, R"({"l":[[1,2],[3]]})", R"({"l":[[3],[2,1]]})"), "value a|b");
  EXPECT_EQ(under(rule, R"({"m":[1,2]})", R"({"m":[2,1]})"), "value a|b");
}

TEST(Ignoring, UnorderedHidesTheOrderOfTheMessagesThatItNames) {
  const IgnoreRule rule{.unordered = "STAT"};
  EXPECT_EQ(under(rule, "STAT a 1\nSTAT b 2\nEND\n", "STAT b 2\nSTAT a 1\nEND\n"), "");
  EXPECT_EQ(under(rule, "STAT a 1\nSTAT b 2\nEND\n", "STAT b 3\nSTAT a 1\nEND\n"), "value a|b");
  EXPECT_EQ(under(rule, "STAT a 1\nSTAT b 2\nEND\n", "STAT b 2\nEND\n"), "reply a|b");
  EXPECT_EQ(under(rule, "STAT a 1\nONE\nTWO\n", "TWO\nONE\nSTAT a 1\n"), "message-order a|b");
  EXPECT_EQ(under({.unordered = "."}, "{\"n\":1}\n{\"n\":2}\n", "{\"n\":2}\n{\"n\":1}\n"), "");
}

TEST(Ignoring, AKindHidesNoOtherKind) {
  EXPECT_EQ(under({.kind = Kind::error_code}, "-ERR no\r\n", "-BUSY later\r\n"), "error-text a|b");
  Recording recording = recording_of({{"+OK\r\n"}, {"-ERR no\r\n"}});
  entry_of(recording, 1).end = Ending::fin;
  recording.probes[0].settings.ignore = {{.kind = Kind::reply}};
  EXPECT_EQ(summary(recording), "disconnect a|b");
}

TEST(Ignoring, ThePresetsHideWhatTheySay) {
  Recording recording =
      recording_of({{http("404 Not Found", "Server: a\r\nAge: 1\r\n", "gone")},
                    {http("404 Missing", "age: 1\r\nConnection: keep-alive\r\n", "<p>no</p>")}});
  recording.probes[0].settings.ignore = {{.preset = Preset::http}, {.preset = Preset::http_error_pages}};
  EXPECT_EQ(summary(recording), "");
  entry_of(recording, 0).bytes = http("404 Not Found", "Age: 2\r\n", "gone");
  EXPECT_EQ(summary(recording), "value a|b");
}

}  // namespace
}  // namespace wireprobe
