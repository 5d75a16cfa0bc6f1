#pragma once

#include <map>

#include "probe/engine/clock/countdown.hpp"
#include "probe/engine/clock/tracee.hpp"

namespace wireprobe {

/// Alarms and POSIX timers. We answer the calls that set them, and send their signals when they are due.
/// Timers of CPU time stay with the kernel, since they cannot expire while a server sleeps.
class SignalTimers {
 public:
  /// For a thread that enters alarm, setitimer, getitimer, timer_settime, timer_gettime or timer_delete.
  void answer(Tracee& tracee, const ServerTime& time);

  Instant next_due() const;
  void fire(Instant now);

  /// An alarm outlives exec, and a POSIX timer does not.
  void forget(pid_t process, bool alarm_too);

 private:
  struct Timer {
    Countdown countdown;
    int signal = 0;    ///< 0 for a timer that is only read.
    pid_t thread = 0;  ///< 0 if the signal is for the process.
    std::uint64_t value = 0;
    clockid_t clock = CLOCK_MONOTONIC;
  };
  using Key = std::pair<pid_t, int>;  ///< A process, and the id of its timer or alarm_id.
  static constexpr int alarm_id = -1;

  static std::optional<Timer> describe(Key key);
  void answer_for_alarm(Tracee& tracee, const Call& call, Instant now);
  void answer_for_posix_timer(Tracee& tracee, const Call& call, const ServerTime& time);

  std::map<Key, Timer> timers_;
};

}  // namespace wireprobe
