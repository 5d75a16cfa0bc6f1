#include <gtest/gtest.h>

#include "tests/unit/diff/recordings.hpp"

namespace wireprobe {
namespace {

using namespace std::chrono_literals;

Step line(const Bytes& text) { return {.parts = {{Part::Form::line, text}}}; }
Step wait(Duration time) { return {.action = Action::wait, .conn = "", .wait = time}; }

Entry at(std::size_t step, Bytes bytes, std::optional<Duration> after = {}, Ending end = Ending::open) {
  return {.step = step, .conn = "main", .bytes = std::move(bytes), .end = end, .after = after};
}

Recording recording_with(std::vector<Step> steps, std::vector<Entry> first, std::vector<Entry> second) {
  return {{"a", "b"},
          {{.name = "p", .steps = std::move(steps)}},
          {{{{{std::move(first)}}}, {{{std::move(second)}}}}}};
}

TEST(Timing, TimersMustBeASecondAndAQuarterApart) {
  const auto closing = [](Duration one, Duration other) {
    return recording_with({line("hi"), wait(200s)}, {at(0, "OK\n"), at(1, "", one, Ending::fin)},
                          {at(0, "OK\n"), at(1, "", other, Ending::fin)});
  };
  EXPECT_EQ(summary(closing(1s, 2s)), "");
  EXPECT_EQ(summary(closing(60s, 75s)), "");
  const Recording recording = closing(5s, 75s);
  ASSERT_EQ(summary(recording), "timing a|b");
  EXPECT_EQ(compare(recording).findings[0].occurrences[0].groups[1].label, "closes after 75 s");
}

TEST(Timing, AnEndingInALaterWaitIsCountedFromTheFirst) {
  const Recording recording =
      recording_with({line("hi"), wait(10s), wait(100s)}, {at(0, "OK\n"), at(1, "", 5s, Ending::fin)},
                     {at(0, "OK\n"), at(2, "", 65s, Ending::fin)});
  ASSERT_EQ(summary(recording), "timing a|b");
  EXPECT_EQ(compare(recording).findings[0].occurrences[0].groups[1].label, "closes after 75 s");
}

TEST(Timing, AReplyThatATimerDelaysIsAtMostTiming) {
  const auto delayed = [](const Bytes& late, std::optional<Duration> after) {
    return recording_with({line("one"), line("two")}, {at(0, "one\n"), at(1, "two\n")},
                          {at(0, ""), at(1, late, after)});
  };
  EXPECT_EQ(summary(delayed("one\ntwo\n", 0s)), "");
  EXPECT_EQ(summary(delayed("one\ntwo\n", 4s)), "timing a|b");
  EXPECT_EQ(summary(delayed("uno\ntwo\n", 0s)), "value a|b");
  EXPECT_EQ(summary(delayed("two\n", 0s)), "reply a|b");
}

TEST(Timing, AReplyThatWaitsForTheNextRequestIsAReplyFinding) {
  EXPECT_EQ(summary(recording_with({line("one"), line("two")}, {at(0, "one\n"), at(1, "two\n")},
                                   {at(0, ""), at(1, "one\ntwo\n")})),
            "reply a|b, reply a|b");
}

TEST(Silence, NoAnswerIsAFindingUnlessItIsExpected) {
  Recording recording = recording_of({{""}, {""}});
  EXPECT_EQ(summary(recording), "silence ab");
  recording.probes[0].steps[0].expect = Expectation{.text = ""};
  EXPECT_EQ(summary(recording), "");
}

TEST(Silence, AnEndingIsAnAnswer) {
  Recording recording = recording_of({{""}, {""}});
  entry_of(recording, 0).end = entry_of(recording, 1).end = Ending::fin;
  EXPECT_EQ(summary(recording), "");
}

TEST(Silence, AReplyThatTheProtocolOwesMustComeFromSomeServer) {
  const Step get{.parts = {{Part::Form::send, "GET / HTTP/1.1\r\nHost: t\r\n\r\n"}}};
  const Bytes ok = http("200 OK", "", "");
  EXPECT_EQ(summary(recording_with({get, get}, {at(0, ok), at(1, "")}, {at(0, ok), at(1, "")})),
            "silence ab");
  EXPECT_EQ(summary(recording_with({get, get}, {at(0, ok), at(1, "")}, {at(0, ok), at(1, ok)})), "reply a|b");
}

TEST(Endings, AnAlertASignalAndARemarkAreCompared) {
  Recording recording = recording_of({{"x\n"}, {"x\n"}});
  entry_of(recording, 0).end = entry_of(recording, 1).end = Ending::reset;
  entry_of(recording, 0).alert = "certificate required";
  EXPECT_EQ(summary(recording), "disconnect a|b");
  recording = recording_of({{"x\n"}, {"x\n"}});
  entry_of(recording, 0).status = 143;
  entry_of(recording, 1).status = -15;
  EXPECT_EQ(summary(recording), "error-code a|b");
  recording = recording_of({{"x\n"}, {"x\n"}});
  entry_of(recording, 0).remarks = {"urgent byte at 3"};
  EXPECT_EQ(summary(recording), "bytes a|b");
}

}  // namespace
}  // namespace wireprobe
