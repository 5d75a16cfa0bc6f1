#pragma once

#include <functional>
#include <set>
#include <vector>

#include "probe/engine/kernel/doubt.hpp"
#include "probe/engine/kernel/proc.hpp"

namespace wireprobe {

/// What is known of the system call in which a thread sleeps. Kept by waits.cpp.
struct KnownWait {
  std::string line;      ///< From its `syscall` file.
  Instant seen;          ///< The last time that it showed this line.
  Instant began_after;   ///< The last time that it showed another, or did not exist.
  std::string run_mark;  ///< Thread::run_mark when `due` was worked out.
  Instant due;
};

struct Thread {
  Thread(const std::string& folder, pid_t thread_id, Instant born_after);

  /// The letter in its `stat` file, or 0.
  char state();

  pid_t id;
  ProcFile stat;
  ProcFile schedstat;
  ProcFile syscall;
  ProcFile children;
  std::string run_mark;  ///< Changes whenever it runs.
  KnownWait wait;
};

struct Process {
  explicit Process(pid_t process_id);

  pid_t id;
  ProcFile tasks;
  ProcFile timers;
  ProcFile descriptors;
  std::vector<Thread> threads;
  bool cleared = false;  ///< Its descriptors and timers were found harmless, and it has not run since.
  std::vector<std::uint64_t> sockets;  ///< Inodes.
};

/// All descendants of a keeper.
class Tree {
 public:
  Tree(pid_t keeper, Instant launched);

  /// Calls `inspect`, and has no doubt only if that had none and if every thread slept from before the call
  /// until after it. So what `inspect` saw was all true at one instant.
  MaybeDoubt while_asleep(const std::function<MaybeDoubt()>& inspect);

  /// False also if it cannot be told.
  bool is_running();

  std::vector<Process>& processes() { return processes_; }
  bool has_held(pid_t process) const { return ever_held_.contains(process); }
  /// Just before the threads' run marks were last read.
  Instant marked_at() const { return marked_at_; }

 private:
  MaybeDoubt mark();
  MaybeDoubt verify(bool& grew);
  bool find_new_threads(Process& process);

  ProcFile keeper_children_;
  std::vector<Process> processes_;  ///< Parents before their children.
  std::set<pid_t> ever_held_;
  std::set<pid_t> held_;
  Instant marked_at_;
  Instant complete_at_;  ///< No thread that we do not know existed then.
};

}  // namespace wireprobe
