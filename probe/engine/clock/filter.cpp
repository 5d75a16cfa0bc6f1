#include "probe/engine/clock/filter.hpp"

#include <linux/futex.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include "probe/engine/clock/vdso.hpp"
#include "probe/engine/kernel/call.hpp"
#include "probe/engine/kernel/seccomp.hpp"

namespace wireprobe {
namespace {

constexpr std::uint32_t sign_bit = 0x8000'0000;
constexpr long futex_waitv_call = 449;
constexpr long futex_wait_call = 455;
constexpr std::uint32_t futex_lock_pi2 = 13;

using Rules = std::vector<CallRule>;

/// A filter sees half of a pointer at a time, so "not null" takes two rules.
void add_with_pointer(Rules& rules, const CallRule& rule, int pointer) {
  for (const bool high_half : {false, true}) {
    rules.emplace_back(rule).tests.push_back({.argument = pointer, .high_half = high_half, .equal = false});
  }
}

void add_timed_waits(Rules& rules) {
  for (const int operation :
       {FUTEX_WAIT, FUTEX_WAIT_BITSET, FUTEX_LOCK_PI, FUTEX_WAIT_REQUEUE_PI, int{futex_lock_pi2}}) {
    const ArgumentTest is_operation{.argument = 1,
                                    .mask = static_cast<std::uint32_t>(FUTEX_CMD_MASK),
                                    .value = static_cast<std::uint32_t>(operation)};
    add_with_pointer(rules, {SYS_futex, {is_operation}}, 3);
  }
  for (const WaitingCall& wait : waiting_calls()) {
    using enum WaitingCall::Form;
    const int timeout = wait.argument;
    if (wait.form == milliseconds) {
      rules.push_back(
          {wait.number, {{.argument = timeout, .equal = false}, {.argument = timeout, .mask = sign_bit}}});
    } else if ((wait.form == timespec || wait.form == timeval) && wait.number != SYS_futex) {
      add_with_pointer(rules, {wait.number}, timeout);
    }
  }
  for (const std::uint32_t option : {SO_RCVTIMEO, SO_SNDTIMEO}) {
    rules.push_back(
        {SYS_setsockopt, {{.argument = 1, .value = SOL_SOCKET}, {.argument = 2, .value = option}}});
  }
  rules.push_back(
      {SYS_setsockopt, {{.argument = 1, .value = IPPROTO_TCP}, {.argument = 2, .value = TCP_USER_TIMEOUT}}});
}

void add_clocks_and_timers(Rules& rules) {
  rules.push_back({SYS_clock_gettime, {{.argument = 2, .value = stub_marker, .equal = false}}});
  for (const long number :
       std::initializer_list<long>{SYS_gettimeofday, SYS_times, old_call::time, old_call::alarm,
                                   SYS_setitimer, SYS_getitimer, SYS_timer_settime, SYS_timer_gettime,
                                   SYS_timer_delete, SYS_timerfd_settime, SYS_timerfd_gettime}) {
    rules.push_back({number});
  }
}

void add_contacts(Rules& rules) {
  add_with_pointer(rules, {SYS_sendto}, 4);
  for (const long number : {SYS_sendmsg, SYS_sendmmsg, SYS_connect, SYS_bind, SYS_listen})
    rules.push_back({number});
}

/// What we cannot follow: other kinds of timeout, and a server's own use of seccomp or ptrace.
void add_obstacles(Rules& rules) {
  add_with_pointer(rules, {SYS_mq_timedsend}, 4);
  add_with_pointer(rules, {SYS_mq_timedreceive}, 4);
  add_with_pointer(rules, {futex_waitv_call}, 3);
  add_with_pointer(rules, {futex_wait_call}, 4);
  add_with_pointer(rules, {SYS_seccomp}, 2);
  rules.push_back({SYS_prctl, {{.argument = 0, .value = PR_SET_SECCOMP}}});
  rules.push_back({SYS_io_submit});
  rules.push_back({SYS_clone, {{.argument = 0, .mask = CLONE_UNTRACED, .value = CLONE_UNTRACED}}});
}

}  // namespace

int install_clock_filter() {
  Rules rules;
  add_clocks_and_timers(rules);
  add_timed_waits(rules);
  add_contacts(rules);
  add_obstacles(rules);
  return install_filter(rules, Reporting::to_tracer) < 0 ? errno : 0;
}

}  // namespace wireprobe
