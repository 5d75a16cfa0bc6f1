#include "probe/engine/clock/letting_go.hpp"

#include <sys/ptrace.h>

namespace wireprobe {

void begin_to_let_go(TracedServer& server, const Tracee& tracee) {
  for (const auto& [id, thread] : server.threads) {
    // With no tracer, the filter would make that wait fail.
    if (thread.process == tracee.process && thread.wait) {
      throw Untraceable{{"it traces its own threads, as LeakSanitizer does, while one has a timeout"}};
    }
  }
  server.has_let_go = server.processes.at(tracee.process).is_being_let_go = true;
  for (const auto& [id, thread] : server.threads) {
    if (thread.process == tracee.process && id != tracee.id) ::ptrace(PTRACE_INTERRUPT, id, nullptr, nullptr);
  }
}

void park(TracedServer& server, pid_t thread, int signal_to_deliver) {
  server.threads.at(thread).parked_with_signal = signal_to_deliver;
  let_go_if_parked(server);
}

void let_go_if_parked(TracedServer& server) {
  std::map<pid_t, std::vector<pid_t>> parked;
  for (const auto& [id, thread] : server.threads) {
    if (thread.parked_with_signal) parked[thread.process].push_back(id);
  }
  for (const auto& [process, ids] : parked) {
    if (ids.size() < server.processes.at(process).threads) continue;
    for (const pid_t id : ids) {
      ::ptrace(PTRACE_DETACH, id, nullptr, static_cast<long>(*server.threads.at(id).parked_with_signal));
      server.forget(id);
    }
  }
}

}  // namespace wireprobe
