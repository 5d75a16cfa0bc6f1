#include "probe/engine/process/timer_filter.hpp"

#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>

#include "probe/engine/kernel/proc.hpp"

namespace wireprobe {
namespace {

#if defined(__x86_64__)
constexpr unsigned native_abi = AUDIT_ARCH_X86_64;
constexpr int alarm_call = SYS_alarm;
#elif defined(__aarch64__)
constexpr unsigned native_abi = AUDIT_ARCH_AARCH64;
constexpr int alarm_call = -1;
#else
constexpr unsigned native_abi = 0;
constexpr int alarm_call = -1;
#endif
constexpr unsigned first_x32_call = 0x4000'0000;

bool only_cancels(const seccomp_notif& call) {
  if (call.data.nr == alarm_call) return static_cast<unsigned>(call.data.args[0]) == 0;
  if (call.data.nr != SYS_setitimer) return false;
  if (call.data.args[1] == 0) return true;
  const auto timer = read_memory<itimerval>(static_cast<pid_t>(call.pid), call.data.args[1]);
  return timer && !timerisset(&timer->it_value);
}

}  // namespace

Fd install_timer_filter() {
  errno = ENOSYS;
  if (native_abi == 0) return {};
  sock_filter rules[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, arch)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, native_abi, 0, 7),
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, first_x32_call, 5, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, static_cast<unsigned>(alarm_call), 4, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_setitimer, 3, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_timerfd_settime, 2, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_io_submit, 1, 0),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF),
  };
  const sock_fprog program{std::size(rules), rules};
  const auto install = [&] {
    constexpr unsigned flags = SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW;
    return static_cast<int>(::syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program));
  };
  // no_new_privs breaks setuid programs, so it is set only where the kernel insists.
  const int listener = install();
  const bool insists = listener < 0 && errno == EACCES && ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0;
  return Fd{insists ? install() : listener};
}

void answer_timer_call(const Fd& filter, const std::function<void(Notice::Type)>& tell) {
  seccomp_notif call{};
  if (::ioctl(filter.get(), SECCOMP_IOCTL_NOTIF_RECV, &call) != 0) return;
  const bool native = call.data.arch == native_abi;
  if (native && call.data.nr == SYS_timerfd_settime) {
    tell(Notice::Type::armed);
  } else if (!native || !only_cancels(call)) {
    tell(Notice::Type::hidden_timer);
  }
  seccomp_notif_resp answer{.id = call.id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE};
  ::ioctl(filter.get(), SECCOMP_IOCTL_NOTIF_SEND, &answer);
}

}  // namespace wireprobe
