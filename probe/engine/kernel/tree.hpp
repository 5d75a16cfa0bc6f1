#pragma once

#include <functional>
#include <set>
#include <vector>

#include "probe/engine/kernel/doubt.hpp"
#include "probe/engine/kernel/proc.hpp"

namespace wireprobe {

struct Thread {
  Thread(const std::string& folder, pid_t thread_id);

  /// The letter in its `stat` file, or 0.
  char state();

  pid_t id;
  ProcFile stat;
  ProcFile schedstat;
  ProcFile syscall;
  ProcFile children;
  std::string run_mark;      ///< Changes whenever it runs.
  std::string cleared_mark;  ///< The run mark with which its wait was last found harmless.
};

struct Process {
  explicit Process(pid_t process_id);

  pid_t id;
  ProcFile tasks;
  ProcFile descriptors;
  std::vector<Thread> threads;
  bool cleared = false;                ///< Its descriptors were found harmless, and it has not run since.
  std::vector<std::uint64_t> sockets;  ///< Inodes, sorted.
};

/// All descendants of a keeper.
class Tree {
 public:
  /// Whether a thread in this state, 't' or 'Z', is about to be dealt with by our tracer.
  using AwaitsTracer = std::function<bool(pid_t thread, char state)>;

  /// `spawner` is the keeper's second thread, or 0.
  Tree(pid_t keeper, pid_t spawner, AwaitsTracer awaits_tracer);

  /// Calls `inspect`, and gives its verdict only if every thread slept from before the call until after it.
  /// So what `inspect` saw was all true at one instant.
  MaybeDoubt while_asleep(const std::function<MaybeDoubt()>& inspect);

  /// False also if it cannot be told.
  bool is_running();

  std::vector<Process>& processes() { return processes_; }
  bool holds(pid_t process) const { return held_.contains(process); }

 private:
  MaybeDoubt mark();
  MaybeDoubt verify(bool& grew);

  std::vector<ProcFile> keeper_children_;  ///< Of each of its threads.
  AwaitsTracer awaits_tracer_;
  std::vector<Process> processes_;  ///< Parents before their children.
  std::set<pid_t> held_;
};

}  // namespace wireprobe
