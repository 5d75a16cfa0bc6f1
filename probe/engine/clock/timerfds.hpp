#pragma once

#include <map>
#include <span>
#include <vector>

#include "probe/engine/clock/countdown.hpp"
#include "probe/engine/clock/tracee.hpp"

namespace wireprobe {

/// The settings of a server's timerfds. The kernel's timers stay unset, and we add the ticks.
///
/// All timerfds share one inode, and their numbers change with dup and close. So each gets a tag, kept as the
/// interval of its unset timer, where /proc shows it.
class Timerfds {
 public:
  /// For a thread that enters timerfd_settime or timerfd_gettime. Returns what is to be done when it leaves.
  std::function<void(Tracee&)> answer(Tracee& tracee, const ServerTime& time);

  Instant next_due() const;

  /// A descriptor whose timer has expired.
  struct Expiry {
    pid_t process = 0;
    int number = 0;
    std::uint64_t ticks = 0;  ///< With those that have not been read yet.

    /// False where we may not borrow the descriptor. The process must then be made to call own_call().
    bool deliver() const;
    Call own_call(Tracee& tracee) const;
  };
  /// `processes` lists all that may hold one.
  std::vector<Expiry> take_expiries(Instant now, const std::function<std::vector<pid_t>()>& processes);

 private:
  struct Timer {
    Countdown countdown;
    pid_t process = 0;  ///< Where it was last seen.
    int number = 0;
  };

  std::map<long, Timer> timers_;  ///< By tag.
  long last_tag_ = 0;
};

}  // namespace wireprobe
