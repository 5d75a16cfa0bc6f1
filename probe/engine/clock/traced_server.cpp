#include "probe/engine/clock/traced_server.hpp"

#include <algorithm>

namespace wireprobe {

Vdso& TracedServer::vdso_of(pid_t process) {
  std::optional<Vdso>& vdso = processes.at(process).vdso;
  return vdso ? *vdso : vdso.emplace(process);
}

Instant TracedServer::next_due(bool ours_only) const {
  Instant next = std::min(signal_timers.next_due(), timerfds.next_due());
  for (const auto& [id, thread] : threads) {
    if (thread.wait && (!ours_only || thread.wait->is_late_in_kernel(time)))
      next = std::min(next, thread.wait->due());
  }
  return next;
}

void TracedServer::fire() {
  const Instant now = time.now();
  for (const auto& [id, thread] : threads) {
    if (thread.wait && thread.wait->due() <= now && thread.wait->is_late_in_kernel(time))
      nudge(thread.process, id);
  }
  signal_timers.fire(now);
  const auto process_ids = [&] {
    std::vector<pid_t> ids;
    ids.reserve(processes.size());
    for (const auto& [id, process] : processes) ids.push_back(id);
    return ids;
  };
  for (const Timerfds::Expiry& expiry : timerfds.take_expiries(now, process_ids)) {
    if (expiry.deliver() || !processes.contains(expiry.process)) continue;
    processes[expiry.process].own_ticks.push_back(expiry);
    nudge(expiry.process, expiry.process);
  }
}

void TracedServer::skip(Nanos length) {
  time.skip(length);
  for (const auto& [id, process] : processes) {
    if (!vdso_of(id).set_offset(time.offset())) untraceable = not_inspectable();
  }
}

void TracedServer::forget(pid_t thread) {
  const auto found = threads.find(thread);
  if (found == threads.end()) return;
  const pid_t process = found->second.process;
  threads.erase(found);
  if (--processes.at(process).threads > 0) return;
  processes.erase(process);
  signal_timers.forget(process, true);
}

}  // namespace wireprobe
