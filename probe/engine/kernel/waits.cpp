#include "probe/engine/kernel/waits.hpp"

#include <linux/futex.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <array>
#include <cstdlib>

namespace wireprobe {
namespace {

using std::chrono::nanoseconds;
using std::chrono::seconds;

/// The earliest time at which a wait can end by itself. Empty if that cannot be told.
using Due = std::optional<Instant>;

Instant after(Instant start, std::int64_t whole_seconds, std::int64_t extra_ns) {
  constexpr std::int64_t year = 365LL * 24 * 3600;
  if (whole_seconds > year) return never;
  return start + seconds{std::max(whole_seconds, -year)} + nanoseconds{extra_ns};
}

/// A system call in progress.
class Call {
 public:
  Call(pid_t process, const Thread& thread) : process_(process), began_after_(thread.wait.began_after) {
    char* rest = nullptr;
    number_ = std::strtol(thread.wait.line.c_str(), &rest, 10);
    for (std::uint64_t& argument : arguments_) argument = std::strtoull(rest, &rest, 16);
  }

  Due due() const {
    switch (number_) {
#ifdef SYS_epoll_wait
      case SYS_poll: return in_milliseconds(2);
      case SYS_select: return in_timeval(4);
      case SYS_pause: return never;
      case SYS_epoll_wait:
#endif
      case SYS_epoll_pwait: return in_milliseconds(3);
      case SYS_epoll_pwait2: return in_timespec(3);
      case SYS_ppoll:
      case SYS_rt_sigtimedwait: return in_timespec(2);
      case SYS_pselect6: return in_timespec(4);
      case SYS_nanosleep: return in_timespec(0);
      case SYS_clock_nanosleep: return on_clock(2, as_int(0), (as_int(1) & TIMER_ABSTIME) != 0);
      case SYS_futex: return futex_due();
      case SYS_read:
      case SYS_readv:
      case SYS_recvfrom:
      case SYS_recvmsg:
      case SYS_accept:
      case SYS_accept4: return receive_due();
      case SYS_wait4:
      case SYS_waitid:
      case SYS_rt_sigsuspend: return never;
      default: return std::nullopt;
    }
  }

  long number() const { return number_; }

 private:
  int as_int(int argument) const { return static_cast<int>(arguments_[argument]); }

  Due in_milliseconds(int argument) const {
    return as_int(argument) < 0 ? never : began_after_ + Duration{as_int(argument)};
  }

  Due in_timeval(int argument) const {
    if (arguments_[argument] == 0) return never;
    const auto time = read_memory<timeval>(process_, arguments_[argument]);
    return time ? Due{after(began_after_, time->tv_sec, time->tv_usec * 1000)} : std::nullopt;
  }

  Due in_timespec(int argument) const { return on_clock(argument, CLOCK_MONOTONIC, false); }

  Due on_clock(int argument, clockid_t clock, bool absolute) const {
    if (arguments_[argument] == 0) return never;
    if (clock != CLOCK_MONOTONIC && clock != CLOCK_REALTIME && clock != CLOCK_BOOTTIME) return std::nullopt;
    const auto time = read_memory<timespec>(process_, arguments_[argument]);
    if (!time || time->tv_sec < 0) return std::nullopt;
    if (!absolute) return after(began_after_, time->tv_sec, time->tv_nsec);
    const Instant now = Clock::now();
    timespec now_there{};
    ::clock_gettime(clock, &now_there);
    return after(now, time->tv_sec - now_there.tv_sec, time->tv_nsec - now_there.tv_nsec);
  }

  Due futex_due() const {
    const int operation = as_int(1) & FUTEX_CMD_MASK;
    if (operation != FUTEX_WAIT && operation != FUTEX_WAIT_BITSET) return std::nullopt;
    const bool real_time = (as_int(1) & FUTEX_CLOCK_REALTIME) != 0;
    return on_clock(3, real_time ? CLOCK_REALTIME : CLOCK_MONOTONIC, operation == FUTEX_WAIT_BITSET);
  }

  Due receive_due() const {
    const Fd source = borrow_descriptor(process_, as_int(0));
    if (!source) return std::nullopt;
    timeval limit{};
    socklen_t size = sizeof limit;
    if (::getsockopt(source.get(), SOL_SOCKET, SO_RCVTIMEO, &limit, &size) == 0) {
      const bool unlimited = limit.tv_sec == 0 && limit.tv_usec == 0;
      return unlimited ? never : after(began_after_, limit.tv_sec, limit.tv_usec * 1000);
    }
    // A read that sleeps on a file, as over a network, ends by itself. Other kinds are judged as descriptors.
    struct stat status{};
    return ::fstat(source.get(), &status) == 0 && !S_ISREG(status.st_mode) ? Due{never} : std::nullopt;
  }

  pid_t process_;
  Instant began_after_;
  long number_ = -1;
  std::array<std::uint64_t, 6> arguments_{};
};

/// Brings `thread.wait` up to date.
MaybeDoubt learn_wait(pid_t process, Thread& thread, Instant now) {
  KnownWait& wait = thread.wait;
  if (wait.run_mark != thread.run_mark) {
    auto line = thread.syscall.read();
    if (line && line->starts_with("running")) return still_running();
    if (!line || line->starts_with("-1")) {
      const char state = thread.state();
      if (state == 'Z') return std::nullopt;
      return !line && state == 'S' ? not_inspectable() : still_running();
    }
    // Having run is not enough to start a timeout anew: a thread can wake inside poll and keep its deadline.
    if (*line != wait.line) wait = {.line = std::move(*line), .seen = now, .began_after = wait.seen};
    const Call call{process, thread};
    const Due due = call.due();
    if (!due)
      return Doubt{"a thread is in system call " + std::to_string(call.number()) + ", which may return"};
    wait.due = *due;
    wait.run_mark = thread.run_mark;
  }
  wait.seen = now;
  return std::nullopt;
}

}  // namespace

MaybeDoubt check_waits(Tree& tree, Instant horizon) {
  for (Process& process : tree.processes()) {
    for (Thread& thread : process.threads) {
      if (auto doubt = learn_wait(process.id, thread, tree.marked_at())) return doubt;
      const bool waits = thread.wait.run_mark == thread.run_mark;
      if (waits && thread.wait.due <= horizon)
        return Doubt{"a thread sleeps with a timeout that is due soon"};
    }
  }
  return std::nullopt;
}

}  // namespace wireprobe
