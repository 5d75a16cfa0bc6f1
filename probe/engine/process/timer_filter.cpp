#include "probe/engine/process/timer_filter.hpp"

#include <linux/seccomp.h>
#include <sys/ioctl.h>
#include <sys/time.h>

#include "probe/engine/kernel/call.hpp"
#include "probe/engine/kernel/proc.hpp"
#include "probe/engine/kernel/seccomp.hpp"

namespace wireprobe {
namespace {

bool only_cancels(const seccomp_notif& call) {
  if (call.data.nr != SYS_setitimer) return false;
  const auto timer = read_memory<itimerval>(static_cast<pid_t>(call.pid), call.data.args[1]);
  return timer && !timerisset(&timer->it_value);
}

}  // namespace

Fd install_timer_filter() {
  // alarm(0) is not reported: a signal could make it fail while it waits for us, and leave the alarm set.
  const CallRule rules[] = {{old_call::alarm, {{.argument = 0, .equal = false}}},
                            {SYS_setitimer},
                            {SYS_timer_settime},
                            {SYS_timerfd_settime},
                            {SYS_io_submit}};
  return Fd{install_filter(rules, Reporting::to_descriptor)};
}

void answer_timer_call(const Fd& filter, const std::function<void()>& on_timer) {
  seccomp_notif call{};
  if (::ioctl(filter.get(), SECCOMP_IOCTL_NOTIF_RECV, &call) != 0) return;
  if (!only_cancels(call)) on_timer();
  seccomp_notif_resp answer{.id = call.id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE};
  ::ioctl(filter.get(), SECCOMP_IOCTL_NOTIF_SEND, &answer);
}

}  // namespace wireprobe
