#include "probe/engine/clock/timed_wait.hpp"

#include <linux/futex.h>
#include <sys/socket.h>

#include <algorithm>

namespace wireprobe {
namespace {

using Form = WaitingCall::Form;

bool was_interrupted(long result) {
  return result == -EINTR || result == restart_unless_handled || result == restart_by_block;
}

/// These write the time that is left into their timeout, and take it from there if they begin again.
bool counts_down(const Call& call) {
  return call.number == old_call::select || call.number == SYS_pselect6 || call.number == SYS_ppoll;
}

clockid_t clock_of(const Call& call) {
  if (call.number == SYS_clock_nanosleep) return call.as_int(0);
  const bool real_time = call.number == SYS_futex && (call.as_int(1) & FUTEX_CLOCK_REALTIME) != 0;
  return real_time ? CLOCK_REALTIME : CLOCK_MONOTONIC;
}

bool is_absolute(const Call& call) {
  if (call.number == SYS_clock_nanosleep) return (call.as_int(1) & TIMER_ABSTIME) != 0;
  return call.number == SYS_futex && (call.as_int(1) & FUTEX_CMD_MASK) == FUTEX_WAIT_BITSET;
}

std::optional<timespec> read_timeout(const Tracee& tracee, const Call& call, const WaitingCall& wait) {
  if (wait.form == Form::milliseconds) return to_timespec(Duration{call.as_int(wait.argument)});
  if (wait.form == Form::timespec) return tracee.read<timespec>(call.arguments[wait.argument]);
  // select takes more than a million microseconds.
  const auto time = tracee.read<timeval>(call.arguments[wait.argument]);
  return time ? std::optional{to_timespec(length_of(*time))} : std::nullopt;
}

}  // namespace

std::optional<TimedWait> TimedWait::begin(Tracee& tracee, const ServerTime& time) {
  const Call call = tracee.call();
  const auto timeout = read_timeout(tracee, call, *as_wait(call));
  if (!timeout || !is_valid(*timeout) || length_of(*timeout) == Nanos{} || !skips(clock_of(call))) {
    return std::nullopt;
  }
  const bool absolute = is_absolute(call);
  TimedWait wait{call, absolute ? time.when(clock_of(call), *timeout) : time.now() + length_of(*timeout)};
  wait.kernel_offset_ = absolute ? Nanos{} : time.offset();
  wait.interrupted_ = false;
  return wait;
}

bool TimedWait::leave(Tracee& tracee, const ServerTime& time) {
  const Nanos left = std::max(Nanos{}, due_ - time.now());
  interrupted_ = was_interrupted(tracee.result());
  if (is_late_in_kernel(time) || interrupted_) write_time_left(tracee, left);
  if (!interrupted_) return false;
  // select must also clear its sets, which it does when it begins again with no time left.
  const bool ends_here = left == Nanos{} && !counts_down(call_);
  tracee.set_result(ends_here ? as_wait(call_)->timed_out : restart_unless_handled);
  return left > Nanos{};
}

bool TimedWait::reenter(Tracee& tracee) {
  interrupted_ = false;
  kernel_offset_.reset();
  return tracee.call() == call_;
}

void TimedWait::write_time_left(Tracee& tracee, Nanos left) const {
  std::uint64_t address = counts_down(call_) ? call_.arguments[as_wait(call_)->argument] : 0;
  if (interrupted_ && left > Nanos{} && !is_absolute(call_)) {
    if (call_.number == SYS_nanosleep) address = call_.arguments[1];
    if (call_.number == SYS_clock_nanosleep) address = call_.arguments[3];
  }
  if (address == 0) return;
  call_.number == old_call::select ? tracee.write(address, to_timeval(left))
                                   : tracee.write(address, to_timespec(left));
}

bool was_cut_short(Tracee& tracee) {
  const Call call = tracee.call();
  const WaitingCall* wait = as_wait(call);
  if (wait == nullptr || !wait->can_be_cut_short(call) || tracee.result() <= 0) return false;
  const auto moved = static_cast<std::uint64_t>(tracee.result());
  if (call.number == SYS_sendfile) return moved < call.arguments[3];
  if (call.number != SYS_writev && call.number != SYS_sendmsg && call.number != SYS_recvmsg)
    return moved < call.arguments[2];
  const auto message = call.number == SYS_writev ? std::nullopt : tracee.read<msghdr>(call.arguments[1]);
  const std::uint64_t pieces =
      message ? reinterpret_cast<std::uint64_t>(message->msg_iov) : call.arguments[1];
  std::uint64_t wanted = 0;
  for (std::size_t index = 0; index < (message ? message->msg_iovlen : call.arguments[2]); ++index) {
    wanted += tracee.read<iovec>(pieces + index * sizeof(iovec)).value_or(iovec{}).iov_len;
  }
  return moved < wanted;
}

void hide_interruption(Tracee& tracee) {
  if (was_interrupted(tracee.result()) && as_wait(tracee.call()) != nullptr)
    tracee.set_result(restart_unless_handled);
}

}  // namespace wireprobe
