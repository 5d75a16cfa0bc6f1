#pragma once

#include <sys/time.h>

#include <cstdint>
#include <ctime>

#include "probe/engine/system.hpp"

namespace wireprobe {

using Nanos = std::chrono::nanoseconds;

/// These cap a length at 100 years, so that it can be added to an Instant.
Nanos length_of(const timespec& time);
Nanos length_of(const timeval& time);
bool is_valid(const timespec& time);
bool is_valid(const timeval& time);
timespec to_timespec(Nanos length);
timeval to_timeval(Nanos length);

/// A bit for each clock that runs while a process sleeps: all but those of CPU time.
constexpr unsigned skipping_clocks = 0b1011'1111'0011;
constexpr bool skips(clockid_t clock) {
  return clock >= 0 && clock <= CLOCK_TAI && (skipping_clocks >> clock & 1) != 0;
}

/// The time as a server sees it: every clock is ahead of the real one by the same offset.
class ServerTime {
 public:
  Nanos offset() const { return offset_; }
  Instant now() const { return Clock::now() + offset_; }
  /// What one of its clocks shows.
  Nanos read(clockid_t clock) const;
  /// When that clock will show `time`.
  Instant when(clockid_t clock, const timespec& time) const;
  /// What the processor's time-stamp counter shows.
  std::uint64_t read_counter() const;

  void skip(Nanos length);

 private:
  Nanos offset_{};
  std::uint64_t counter_offset_ = 0;
};

}  // namespace wireprobe
