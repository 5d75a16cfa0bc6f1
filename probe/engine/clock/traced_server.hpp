#pragma once

#include <deque>
#include <map>
#include <unordered_map>

#include "probe/engine/clock/contacts.hpp"
#include "probe/engine/clock/signal_timers.hpp"
#include "probe/engine/clock/socket_timeouts.hpp"
#include "probe/engine/clock/timed_wait.hpp"
#include "probe/engine/clock/timerfds.hpp"
#include "probe/engine/clock/touched.hpp"
#include "probe/engine/clock/vdso.hpp"

namespace wireprobe {

struct TracedThread {
  pid_t process = 0;
  std::optional<TimedWait> wait;
  std::optional<TimedWait> wait_to_adopt;  ///< A read from a socket with a timeout, from its next nudge on.
  std::function<void(Tracee&)> on_return;  ///< From the call that it is in.
  bool is_opening = false;                 ///< It is in the call after which a socket takes clients.
  bool is_followed = false;                ///< It stops at every call.
  bool stopped_by_signal = false;          ///< By the server's own SIGSTOP, and not for us.
  std::optional<int> parked_with_signal;   ///< It is kept stopped until its process is let go.
};

struct TracedProcess {
  std::size_t threads = 0;
  std::optional<Vdso> vdso;                ///< Opened when it is first needed.
  std::deque<Timerfds::Expiry> own_ticks;  ///< For a thread to deliver at its next nudge.
  bool is_being_let_go = false;
};

/// All that the tracer knows of one start of a server.
struct TracedServer {
  ServerTime time;
  std::unordered_map<pid_t, TracedThread> threads;
  std::map<pid_t, TracedProcess> processes;
  SignalTimers signal_timers;
  Timerfds timerfds;
  SocketTimeouts socket_timeouts;
  Contacts contacts;
  MaybeDoubt untraceable;
  std::uint64_t births_and_deaths = 0;  ///< Changes when a thread comes, goes or runs another program.
  bool has_let_go = false;              ///< Of a process: see letting_go.hpp.
  bool follows_every_call = false;
  Touched touched;  ///< Since the last skip.

  Vdso& vdso_of(pid_t process);
  /// The first deadline. With `ours_only`, it leaves out waits that the kernel will end on time.
  Instant next_due(bool ours_only) const;
  /// Ends the waits and fires the timers that are due.
  void fire();
  /// Moves the clock of every process. They must all be asleep.
  void skip(Nanos length);
  void forget(pid_t thread);
};

}  // namespace wireprobe
