#pragma once

#include <sys/syscall.h>

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace wireprobe {

/// Calls that only older architectures have. Elsewhere they get numbers that no call has.
namespace old_call {
#ifdef SYS_alarm
constexpr long alarm = SYS_alarm, epoll_wait = SYS_epoll_wait, pause = SYS_pause, poll = SYS_poll,
               select = SYS_select, time = SYS_time;
#else
constexpr long alarm = -2, epoll_wait = -3, pause = -4, poll = -5, select = -6, time = -7;
#endif
}  // namespace old_call

/// A system call that a thread has begun.
struct Call {
  long number = -1;
  std::array<std::uint64_t, 6> arguments{};

  /// Reads a line of /proc/PID/syscall.
  static Call parse(const std::string& line);
  int as_int(int argument) const { return static_cast<int>(arguments[argument]); }
  bool operator==(const Call&) const = default;
};

/// A call that only sleeps until something wakes it, or until its timeout.
struct WaitingCall {
  /// How its timeout is given. `receive` and `send` take theirs from an option of the socket.
  enum class Form { untimed, milliseconds, timespec, timeval, receive, send };

  long number;
  Form form;
  int argument = 0;   ///< The one that holds the timeout, or points at it.
  int timed_out = 0;  ///< What the call returns then.

  bool has_timeout(const Call& call) const;
  /// Whether it waits to move all its bytes, so that a signal makes it return with only some.
  bool can_be_cut_short(const Call& call) const;
};

std::span<const WaitingCall> waiting_calls();

/// Null for any call that we do not know to be a plain wait.
const WaitingCall* as_wait(const Call& call);

}  // namespace wireprobe
