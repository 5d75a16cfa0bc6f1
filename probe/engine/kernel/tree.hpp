#pragma once

#include <functional>
#include <map>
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
  bool has_run = true;                   ///< Set by the tree, and cleared by whoever has dealt with that.
  bool is_settled = false;               ///< None of its descriptors can turn harmful unless it touches them.
  std::vector<int> numbers;              ///< Of its descriptors, when they were last listed.
  std::map<int, std::uint64_t> sockets;  ///< Inodes, by descriptor.
};

/// What a tree must know of one who traces its threads.
class TreeTracer {
 public:
  virtual ~TreeTracer() = default;
  /// Whether a thread in this state, 't' or 'Z', is only waiting for its tracer.
  virtual bool is_about_to_handle(pid_t thread, char state) const = 0;
  /// While this stays the same, the tree has the same threads. Empty if some are not traced.
  virtual std::optional<std::uint64_t> births_and_deaths() const = 0;
};

/// All descendants of a keeper.
class Tree {
 public:
  /// `spawner` is the keeper's second thread, or 0. `tracer` may be null.
  Tree(pid_t keeper, pid_t spawner, const TreeTracer* tracer);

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
  MaybeDoubt check_state(Process& process, Thread& thread, std::vector<pid_t>& zombies);
  MaybeDoubt add_children(std::vector<pid_t> children, const std::vector<pid_t>& zombies, bool& grew);

  std::vector<ProcFile> keeper_children_;  ///< Of each of its threads.
  const TreeTracer* tracer_;
  std::optional<std::uint64_t> complete_at_;  ///< The tracer's count when we last knew every thread.
  std::vector<Process> processes_;            ///< Parents before their children.
  std::set<pid_t> held_;
};

}  // namespace wireprobe
