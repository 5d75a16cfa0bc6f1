#include "probe/engine/window.hpp"

#include <gtest/gtest.h>

namespace wireprobe {
namespace {

using namespace std::chrono_literals;
using State = Window::State;

Instant at(Duration time) { return Instant{} + time; }
Window make_window() { return {at(0ms), 400ms, at(10s)}; }

TEST(Window, EndsWhenAllHasBeenSilentForIdle) {
  Window window = make_window();
  EXPECT_EQ(window.observe({at(399ms)}), State::listening);
  EXPECT_EQ(window.next_change(), at(400ms));
  EXPECT_FALSE(window.is_over());
  EXPECT_EQ(window.observe({at(400ms)}), State::quiet);
  EXPECT_TRUE(window.is_over());
}

TEST(Window, CountsSilenceFromTheLastByte) {
  Window window = make_window();
  EXPECT_EQ(window.observe({.now = at(300ms), .moved = true}), State::listening);
  EXPECT_EQ(window.observe({at(699ms)}), State::listening);
  EXPECT_EQ(window.observe({at(700ms)}), State::quiet);
}

TEST(Window, BytesFoundAtTheLastLookOpenItAgain) {
  Window window = make_window();
  EXPECT_EQ(window.observe({.now = at(900ms), .moved = true}), State::listening);
  EXPECT_EQ(window.next_change(), at(1300ms));
}

TEST(Window, AwaitsAMatchAndThenSilence) {
  Window window = make_window();
  EXPECT_EQ(window.observe({.now = at(400ms), .met = false}), State::awaiting);
  EXPECT_EQ(window.next_change(), at(10s));
  EXPECT_EQ(window.observe({.now = at(5s), .moved = true}), State::listening);
  EXPECT_EQ(window.observe({at(5400ms)}), State::quiet);
}

TEST(Window, GivesUpOnAMatchAtTheDeadline) {
  Window window = make_window();
  EXPECT_EQ(window.observe({.now = at(9999ms), .met = false}), State::awaiting);
  EXPECT_EQ(window.observe({.now = at(10s), .met = false}), State::unmet);
}

TEST(Window, LetsAServerFinishItsWork) {
  Window window = make_window();
  EXPECT_EQ(window.observe({.now = at(400ms), .working = true}), State::finishing);
  EXPECT_EQ(window.observe({at(3s)}), State::quiet);
}

TEST(Window, WorkPastTheDeadlineIsAHangOnlyIfNothingCame) {
  EXPECT_EQ(make_window().observe({.now = at(10s), .working = true}), State::unfinished);
  Window answered = make_window();
  answered.observe({.now = at(1ms), .moved = true});
  EXPECT_EQ(answered.observe({.now = at(10s), .working = true}), State::quiet);
}

TEST(Window, OneReadAfterTheDeadlineIsAllowed) {
  Window window = make_window();
  window.observe({.now = at(9900ms), .moved = true});
  EXPECT_EQ(window.observe({.now = at(10100ms), .moved = true}), State::listening);
  Window paused = window;
  EXPECT_EQ(paused.observe({at(10500ms)}), State::quiet);
  EXPECT_EQ(window.observe({.now = at(10200ms), .moved = true}), State::endless);
}

TEST(Window, AFloodEndsItAtOnceAndForGood) {
  Window window = make_window();
  EXPECT_EQ(window.observe({.now = at(1ms), .moved = true, .flooded = true}), State::endless);
  EXPECT_EQ(window.observe({at(1s)}), State::endless);
}

TEST(Window, AnIdleLongerThanTheTimeoutIsKept) {
  Window window{at(0ms), 1min, at(10s)};
  EXPECT_EQ(window.observe({.now = at(30s), .met = false}), State::listening);
  EXPECT_EQ(window.observe({at(1min)}), State::quiet);
}

}  // namespace
}  // namespace wireprobe
