#include "probe/engine/clock/stops.hpp"

#include <fmt/format.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include <csignal>

#include "probe/engine/clock/letting_go.hpp"
#include "probe/engine/clock/readings.hpp"
#include "probe/engine/kernel/program.hpp"
#include "probe/engine/kernel/seccomp.hpp"

namespace wireprobe {
namespace {

constexpr int call_stop = SIGTRAP | 0x80;

std::string status_of(pid_t thread) {
  return ProcFile{fmt::format("/proc/{}/status", thread)}.read().value_or("");
}

TracedThread& meet(TracedServer& server, pid_t id) {
  const auto [found, is_new] = server.threads.try_emplace(id);
  if (is_new) {
    const bool leads = ::tgkill(id, id, 0) == 0;
    found->second.process = leads ? id : number_in<pid_t>(field_of(status_of(id), "Tgid"));
    ++server.processes[found->second.process].threads;
  }
  return found->second;
}

bool has_handler(pid_t thread, int signal) {
  return (number_in<std::uint64_t>(field_of(status_of(thread), "SigCgt"), 16) >> (signal - 1) & 1) != 0;
}

void note_birth_or_death(TracedServer& server) {
  ++server.births_and_deaths;
  server.touched.all = true;
}

/// One stop of one thread.
class Handling {
 public:
  Handling(TracedServer& server, pid_t id, SockDiag& diag)
      : server_(server), thread_(meet(server, id)), tracee_(id, thread_.process), diag_(diag) {}

  Stop run(int status) {
    const int event = status >> 16;
    const int signal = WSTOPSIG(status);
    thread_.stopped_by_signal = event == PTRACE_EVENT_STOP && signal != SIGTRAP;
    if (event != 0 && event != PTRACE_EVENT_SECCOMP) note_birth_or_death(server_);
    if (!std::exchange(thread_.is_followed, server_.follows_every_call)) server_.touched.all = true;
    try {
      if (event == PTRACE_EVENT_SECCOMP) on_report();
      if (event == PTRACE_EVENT_EXEC) on_exec();
      if (event == 0) signal == call_stop ? on_call_boundary() : on_signal(signal);
    } catch (const Untraceable& why) {
      server_.untraceable = why.doubt;
    } catch (const Error& error) {
      server_.untraceable = Doubt{error.what()};
    }
    if (server_.processes.at(tracee_.process).is_being_let_go) {
      park(server_, tracee_.id, signal_to_deliver_);
    } else if (thread_.stopped_by_signal) {
      ::ptrace(PTRACE_LISTEN, tracee_.id, nullptr, nullptr);
    } else {
      tracee_.resume(signal_to_deliver_,
                     thread_.wait || thread_.on_return || thread_.is_opening || thread_.is_followed);
    }
    return stop_;
  }

 private:
  void on_report() {
    unsigned long detail = 0;
    if (::ptrace(PTRACE_GETEVENTMSG, tracee_.id, nullptr, &detail) != 0) return;
    if (detail == foreign_call) throw Untraceable{{"it runs a 32-bit program"}};
    const Call call = tracee_.call();
    switch (call.number) {
      case SYS_clock_gettime:
      case SYS_gettimeofday:
      case old_call::time: return answer_reading(tracee_, server_.time);
      case SYS_times:
        thread_.on_return = [&time = server_.time](Tracee& leaving) { adjust_ticks(leaving, time); };
        return;
      case old_call::alarm:
      case SYS_setitimer:
      case SYS_getitimer:
      case SYS_timer_settime:
      case SYS_timer_gettime:
      case SYS_timer_delete: return server_.signal_timers.answer(tracee_, server_.time);
      case SYS_timerfd_settime:
      case SYS_timerfd_gettime: thread_.on_return = server_.timerfds.answer(tracee_, server_.time); return;
      case SYS_setsockopt: return server_.socket_timeouts.note(tracee_);
      case SYS_bind:
      case SYS_listen:
        thread_.is_opening =
            call.number == SYS_listen || socket_kind(tracee_.id, call.as_int(0)) == SocketKind::udp;
        [[fallthrough]];
      case SYS_connect:
      case SYS_sendto:
      case SYS_sendmsg:
      case SYS_sendmmsg: return server_.contacts.note(tracee_, diag_);
      case SYS_clone: return begin_to_let_go(server_, tracee_);
      case SYS_seccomp:
      case SYS_prctl: throw Untraceable{{"it installs a seccomp filter of its own"}};
      default: on_wait(call);
    }
  }

  void on_wait(const Call& call) {
    if (call == Call{0}) return;  // It has just been killed.
    if (as_wait(call) == nullptr) {
      throw Untraceable{{fmt::format("it makes system call {}, whose timing we cannot follow", call.number)}};
    }
    if (!thread_.wait) thread_.wait = TimedWait::begin(tracee_, server_.time);
    if (thread_.wait) stop_ = Stop::began_to_wait;
  }

  void on_call_boundary() {
    server_.touched.note(tracee_);
    if (std::exchange(thread_.is_opening, false)) {
      stop_ = Stop::opened_a_socket;
    } else if (thread_.on_return) {
      if (!tracee_.is_entering()) std::exchange(thread_.on_return, nullptr)(tracee_);
    } else if (thread_.wait) {
      TimedWait& wait = *thread_.wait;
      const bool goes_on = wait.is_interrupted() ? wait.reenter(tracee_) : wait.leave(tracee_, server_.time);
      if (!goes_on) thread_.wait.reset();
    }
  }

  void on_signal(int signal) {
    signal_to_deliver_ = signal;
    if (signal == SIGSEGV && tracee_.finish_counter_read(server_.time.read_counter())) {
      signal_to_deliver_ = 0;
      return;
    }
    hide_interruption(tracee_);
    if (is_nudge(tracee_, signal)) {
      signal_to_deliver_ = 0;
      on_nudge();
    } else if (thread_.wait && has_handler(tracee_.id, signal)) {
      thread_.wait.reset();
    }
    if (was_cut_short(tracee_) && !has_handler(tracee_.id, signal)) {
      throw Untraceable{{"tracing it made a signal interrupt one of its writes or reads"}};
    }
  }

  void on_nudge() {
    const auto adopted = std::exchange(thread_.wait_to_adopt, std::nullopt);
    if (adopted && !thread_.wait && tracee_.result() == restart_unless_handled) thread_.wait = adopted;
    auto& own_ticks = server_.processes.at(tracee_.process).own_ticks;
    if (own_ticks.empty() || thread_.on_return) return;
    const Call call = own_ticks.front().own_call(tracee_);
    own_ticks.pop_front();
    const auto restore = tracee_.divert(call, server_.vdso_of(tracee_.process).call_instruction());
    thread_.on_return = [restore](Tracee& leaving) {
      const bool unsupported = leaving.result() == -ENOTTY;
      restore(leaving);
      if (unsupported) throw Untraceable{{"this kernel does not let us fire its timerfd"}};
    };
  }

  void on_exec() {
    // Whichever thread made the call, it now has the id of the process, and the others have gone.
    unsigned long former_id = 0;
    ::ptrace(PTRACE_GETEVENTMSG, tracee_.id, nullptr, &former_id);
    if (static_cast<pid_t>(former_id) != tracee_.id) server_.forget(static_cast<pid_t>(former_id));
    thread_ = {.process = tracee_.process};
    server_.signal_timers.forget(tracee_.process, false);
    server_.processes.at(tracee_.process).vdso.reset();
    if (runs_privileged_program(tracee_.process)) throw Untraceable{{"it runs a setuid program"}};
    if (server_.vdso_of(tracee_.process).install_stub(server_.time.offset())) return;
    const bool killed = ::ptrace(PTRACE_GETEVENTMSG, tracee_.id, nullptr, &former_id) != 0;
    if (!killed) throw Untraceable{not_inspectable()};
  }

  TracedServer& server_;
  TracedThread& thread_;
  Tracee tracee_;
  SockDiag& diag_;
  int signal_to_deliver_ = 0;
  Stop stop_ = Stop::other;
};

}  // namespace

Stop handle_stop(TracedServer& server, pid_t thread, int status, SockDiag& diag) {
  if (WIFSTOPPED(status)) return Handling{server, thread, diag}.run(status);
  note_birth_or_death(server);
  server.forget(thread);
  let_go_if_parked(server);
  return Stop::other;
}

}  // namespace wireprobe
