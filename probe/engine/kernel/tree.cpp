#include "probe/engine/kernel/tree.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace wireprobe {
namespace {

Doubt unreadable() { return is_gone() ? still_running() : not_inspectable(); }

bool find_new_threads(Process& process) {
  const auto ids = process.tasks.list();
  if (!ids) return false;
  for (const pid_t id : *ids) {
    if (std::ranges::count(process.threads, id, &Thread::id) == 0) {
      process.threads.emplace_back(process.tasks.path(), id);
    }
  }
  return true;
}

}  // namespace

Thread::Thread(const std::string& folder, pid_t thread_id)
    : id(thread_id),
      stat(fmt::format("{}/{}/stat", folder, id)),
      schedstat(fmt::format("{}/{}/schedstat", folder, id)),
      syscall(fmt::format("{}/{}/syscall", folder, id)),
      children(fmt::format("{}/{}/children", folder, id)) {}

char Thread::state() {
  const std::string text = stat.read().value_or("");
  const std::size_t name_end = text.rfind(") ");
  return name_end == std::string::npos ? '\0' : text[name_end + 2];
}

Process::Process(pid_t process_id)
    : id(process_id), tasks(fmt::format("/proc/{}/task", id)), descriptors(fmt::format("/proc/{}/fd", id)) {}

Tree::Tree(pid_t keeper, pid_t spawner, const TreeTracer* tracer)
    : keeper_children_(lists_of_children(keeper, spawner)), tracer_(tracer) {}

MaybeDoubt Tree::while_asleep(const std::function<MaybeDoubt()>& inspect) {
  constexpr int deepest_growth = 16;
  for (int round = 0; round < deepest_growth; ++round) {
    if (auto doubt = mark()) return doubt;
    auto found = inspect();
    if (found && found->passing) return found;
    bool grew = false;
    if (auto doubt = verify(grew)) return doubt;
    if (!grew) return found;
  }
  return still_running();
}

bool Tree::is_running() {
  const auto doubt = while_asleep([] { return MaybeDoubt{}; });
  return doubt && doubt->passing;
}

MaybeDoubt Tree::mark() {
  bool readable = true;
  std::erase_if(processes_, [&](Process& process) {
    std::erase_if(process.threads, [&](Thread& thread) {
      auto run_mark = thread.schedstat.read();
      if (!run_mark && !is_gone()) readable = false;
      if (run_mark != thread.run_mark) process.has_run = true;
      if (run_mark) thread.run_mark = std::move(*run_mark);
      return !run_mark;
    });
    // If it lives on in threads that we have not met, verify() finds it again.
    if (process.threads.empty()) held_.erase(process.id);
    return process.threads.empty();
  });
  return readable ? MaybeDoubt{} : not_inspectable();
}

MaybeDoubt Tree::check_state(Process& process, Thread& thread, std::vector<pid_t>& zombies) {
  const char state = thread.state();
  if (state == '\0') return unreadable();
  if (state == 'R' || state == 'D' || state == 'X') return still_running();
  // The end of a main thread is not reported while others live.
  const bool ended = state == 'Z' && (thread.id != process.id || process.tasks.count_subfolders() == 1);
  if ((state == 't' || ended) && tracer_ != nullptr && tracer_->is_about_to_handle(thread.id, state)) {
    return still_running();
  }
  if (state == 'Z' && process.threads.size() == 1) {
    zombies.push_back(process.id);
  } else if (state != 'S') {
    return Doubt{"one of its threads is stopped or has ended"};
  }
  return thread.run_mark.starts_with("0 0 0") ? Doubt{"this kernel does not count how often threads run"}
                                              : MaybeDoubt{};
}

MaybeDoubt Tree::verify(bool& grew) {
  const auto count = tracer_ != nullptr ? tracer_->births_and_deaths() : std::nullopt;
  const bool may_have_grown = !count || count != complete_at_;
  MaybeDoubt lasting;
  std::vector<pid_t> children;
  std::vector<pid_t> zombies;
  // An orphan moves up the tree, so it cannot slip past a search that moves up as well.
  for (auto process = processes_.rbegin(); process != processes_.rend(); ++process) {
    for (Thread& thread : process->threads) {
      if (auto doubt = check_state(*process, thread, zombies)) lasting = std::move(doubt);
      if (lasting && lasting->passing) return lasting;
      const auto listed = may_have_grown ? thread.children.read() : "";
      if (!listed) return unreadable();
      for (const pid_t child : numbers_in(*listed)) children.push_back(child);
      if (thread.schedstat.read() != thread.run_mark) return still_running();
    }
    if (!may_have_grown || process->tasks.count_subfolders() == process->threads.size()) continue;
    grew = true;
    if (!find_new_threads(*process)) return unreadable();
  }
  if (!may_have_grown) return lasting;
  if (auto doubt = add_children(std::move(children), zombies, grew)) return doubt;
  if (grew) return std::nullopt;
  // With no process, the first may be yet to come.
  if (!processes_.empty()) complete_at_ = count;
  return lasting;
}

MaybeDoubt Tree::add_children(std::vector<pid_t> children, const std::vector<pid_t>& zombies, bool& grew) {
  for (ProcFile& list : keeper_children_) {
    const auto adopted = list.read();
    if (!adopted) return not_inspectable();
    for (const pid_t child : numbers_in(*adopted)) {
      if (std::ranges::count(zombies, child) > 0) return still_running();  // The keeper has news to give.
      children.push_back(child);
    }
  }
  for (const pid_t child : children) {
    if (!held_.insert(child).second) continue;
    grew = true;
    if (!find_new_threads(processes_.emplace_back(child)) && !is_gone()) return not_inspectable();
  }
  return std::nullopt;
}

}  // namespace wireprobe
