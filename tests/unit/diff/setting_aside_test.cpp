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
