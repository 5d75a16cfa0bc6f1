#pragma once

#include <algorithm>

#include "probe/engine/clock/server_time.hpp"

namespace wireprobe {

/// The setting of a timer that we keep out of the kernel, on the server's clock.
struct Countdown {
  Instant due = never;
  Nanos interval{};

  /// As timer_settime and timerfd_settime take it.
  static Countdown from(const itimerspec& setting, clockid_t clock, bool absolute, const ServerTime& time) {
    const Nanos first = length_of(setting.it_value);
    const Instant due = absolute ? time.when(clock, setting.it_value) : time.now() + first;
    return {first == Nanos{} ? never : due, length_of(setting.it_interval)};
  }

  /// Zero only if it is not set.
  Nanos left(Instant now) const {
    return due == never ? Nanos{} : std::max<Nanos>(due - now, std::chrono::microseconds{1});
  }
  itimerspec setting(Instant now) const { return {to_timespec(interval), to_timespec(left(now))}; }

  /// How often it has expired by `now` since the last call.
  std::uint64_t take_expiries(Instant now) {
    if (due > now) return 0;
    const std::int64_t count = interval == Nanos{} ? 1 : (now - due) / interval + 1;
    due = interval == Nanos{} ? never : due + count * interval;
    return count;
  }
};

inline bool is_valid(const itimerspec& setting) {
  return is_valid(setting.it_value) && is_valid(setting.it_interval);
}

}  // namespace wireprobe
