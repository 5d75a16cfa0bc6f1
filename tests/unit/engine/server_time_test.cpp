#include <gtest/gtest.h>

#include "probe/engine/clock/countdown.hpp"

namespace wireprobe {
namespace {

using namespace std::chrono_literals;

TEST(ServerTime, SkipsEveryClockButThoseOfProcessorTime) {
  for (const clockid_t clock : {CLOCK_REALTIME, CLOCK_MONOTONIC, CLOCK_MONOTONIC_RAW, CLOCK_REALTIME_COARSE,
                                CLOCK_MONOTONIC_COARSE, CLOCK_BOOTTIME, CLOCK_TAI}) {
    EXPECT_TRUE(skips(clock)) << clock;
  }
  for (const clockid_t clock : {CLOCK_PROCESS_CPUTIME_ID, CLOCK_THREAD_CPUTIME_ID, -6, 12})
    EXPECT_FALSE(skips(clock)) << clock;
}

TEST(ServerTime, ADeadlineAtTheEndOfTimeDoesNotWrapAround) {
  ServerTime time;
  time.skip(1h);
  EXPECT_GT(time.when(CLOCK_REALTIME, {INT64_MAX, 999'999'999}), time.now() + 24h * 365 * 90);
  EXPECT_LT(time.when(CLOCK_REALTIME, {1, 0}), time.now());
}

TEST(Countdown, CountsTheTicksThatWereSkippedOver) {
  Countdown ticking{Instant{10s}, 3s};
  EXPECT_EQ(ticking.take_expiries(Instant{9s}), 0U);
  EXPECT_EQ(ticking.take_expiries(Instant{17s}), 3U);
  EXPECT_EQ(ticking.left(Instant{17s}), 2s);
}

TEST(Countdown, ReadsAsZeroOnlyOnceItHasFired) {
  Countdown once{Instant{10s}};
  EXPECT_GT(once.left(Instant{11s}), 0s);
  EXPECT_EQ(once.take_expiries(Instant{11s}), 1U);
  EXPECT_EQ(once.left(Instant{11s}), 0s);
}

}  // namespace
}  // namespace wireprobe
