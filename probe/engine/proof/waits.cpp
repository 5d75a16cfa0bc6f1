#include "probe/engine/proof/waits.hpp"

#include <sys/stat.h>

namespace wireprobe {
namespace {

using Form = WaitingCall::Form;
using Standing = SkippingClock::Standing;

Doubt pending_timeout() { return {"a thread sleeps with a timeout that cannot be skipped"}; }

/// For a thread that sleeps in a read or a write.
MaybeDoubt check_transfer(pid_t thread, pid_t process, const Call& call, const WaitingCall& wait,
                          SkippingClock* clock, SockDiag& diag) {
  const int number = call.as_int(0);
  const auto status = descriptor_status(thread, number);
  // A call that sleeps on a file, as over a network, ends by itself. Other kinds are judged as descriptors.
  if (!status || S_ISREG(status->st_mode)) return Doubt{"a thread waits for a file"};
  if (!S_ISSOCK(status->st_mode)) return std::nullopt;
  const int option = wait.form == Form::receive ? SO_RCVTIMEO : SO_SNDTIMEO;
  const auto timeout = clock != nullptr ? clock->socket_timeout(process, number, option, diag)
                                        : ask_socket_timeout(process, number, option);
  if (!timeout)
    return Doubt{"a thread waits on a socket that may have a timeout", "Allow the call pidfd_getfd"};
  if (*timeout == Nanos{}) return std::nullopt;
  if (clock == nullptr || wait.can_be_cut_short(call)) return pending_timeout();
  clock->adopt_wait(thread, call, *timeout);
  return still_running();
}

MaybeDoubt check_wait(pid_t process, Thread& thread, SkippingClock* clock, SockDiag& diag) {
  const Standing standing = clock != nullptr ? clock->standing_of(thread.id) : Standing::traced;
  if (standing == Standing::in_timed_wait) return std::nullopt;
  const auto line = thread.syscall.read();
  if (line && line->starts_with("running")) return still_running();
  if (!line || line->starts_with("-1") || standing == Standing::untraced) {
    const char state = thread.state();
    if (state == 'Z' || state == 'T' || state == 't') return std::nullopt;  // The tree judges these.
    return state == 'S' ? not_inspectable() : still_running();
  }
  const Call call = Call::parse(*line);
  const WaitingCall* wait = as_wait(call);
  if (wait == nullptr)
    return Doubt{"a thread is in system call " + std::to_string(call.number) + ", which may return"};
  if (clock != nullptr && clock->begin_to_follow(thread.id, !wait->can_be_cut_short(call)))
    return still_running();
  if (wait->form == Form::receive || wait->form == Form::send) {
    return check_transfer(thread.id, process, call, *wait, clock, diag);
  }
  return wait->has_timeout(call) ? pending_timeout() : MaybeDoubt{};
}

}  // namespace

MaybeDoubt check_waits(Tree& tree, SkippingClock* clock, SockDiag& diag) {
  for (Process& process : tree.processes()) {
    for (Thread& thread : process.threads) {
      if (thread.cleared_mark == thread.run_mark) continue;
      if (auto doubt = check_wait(process.id, thread, clock, diag)) return doubt;
      thread.cleared_mark = thread.run_mark;
    }
  }
  return std::nullopt;
}

}  // namespace wireprobe
