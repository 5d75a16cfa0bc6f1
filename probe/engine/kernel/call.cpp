#include "probe/engine/kernel/call.hpp"

#include <linux/futex.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>

namespace wireprobe {
namespace {

using Form = WaitingCall::Form;

constexpr WaitingCall table[] = {
    {SYS_futex, Form::timespec, 3, -ETIMEDOUT},
    {old_call::epoll_wait, Form::milliseconds, 3},
    {SYS_epoll_pwait, Form::milliseconds, 3},
    {SYS_epoll_pwait2, Form::timespec, 3},
    {old_call::poll, Form::milliseconds, 2},
    {SYS_ppoll, Form::timespec, 2},
    {old_call::select, Form::timeval, 4},
    {SYS_pselect6, Form::timespec, 4},
    {SYS_nanosleep, Form::timespec, 0},
    {SYS_clock_nanosleep, Form::timespec, 2},
    {SYS_rt_sigtimedwait, Form::timespec, 2, -EAGAIN},
    {SYS_semtimedop, Form::timespec, 3, -EAGAIN},
    {SYS_read, Form::receive, 0, -EAGAIN},
    {SYS_readv, Form::receive, 0, -EAGAIN},
    {SYS_recvfrom, Form::receive, 0, -EAGAIN},
    {SYS_recvmsg, Form::receive, 0, -EAGAIN},
    {SYS_recvmmsg, Form::receive, 0, -EAGAIN},
    {SYS_accept, Form::receive, 0, -EAGAIN},
    {SYS_accept4, Form::receive, 0, -EAGAIN},
    {SYS_write, Form::send},
    {SYS_writev, Form::send},
    {SYS_sendto, Form::send},
    {SYS_sendmsg, Form::send},
    {SYS_sendfile, Form::send},
    {old_call::pause, Form::untimed},
    {SYS_wait4, Form::untimed},
    {SYS_waitid, Form::untimed},
    {SYS_rt_sigsuspend, Form::untimed},
};

}  // namespace

Call Call::parse(const std::string& line) {
  char* rest = nullptr;
  Call call{.number = std::strtol(line.c_str(), &rest, 10)};
  for (std::uint64_t& argument : call.arguments) argument = std::strtoull(rest, &rest, 16);
  return call;
}

bool WaitingCall::has_timeout(const Call& call) const {
  if (form == Form::milliseconds) return call.as_int(argument) >= 0;
  return (form == Form::timespec || form == Form::timeval) && call.arguments[argument] != 0;
}

bool WaitingCall::can_be_cut_short(const Call& call) const {
  if (number == SYS_recvmmsg) return (call.as_int(3) & MSG_WAITFORONE) == 0;
  const int flags = number == SYS_recvfrom ? call.as_int(3) : number == SYS_recvmsg ? call.as_int(2) : 0;
  return form == Form::send || (flags & MSG_WAITALL) != 0;
}

std::span<const WaitingCall> waiting_calls() { return table; }

const WaitingCall* as_wait(const Call& call) {
  const int operation = call.as_int(1) & FUTEX_CMD_MASK;
  if (call.number == SYS_futex && operation != FUTEX_WAIT && operation != FUTEX_WAIT_BITSET) return nullptr;
  const auto* found = std::ranges::find(table, call.number, &WaitingCall::number);
  return found == std::end(table) ? nullptr : found;
}

}  // namespace wireprobe
