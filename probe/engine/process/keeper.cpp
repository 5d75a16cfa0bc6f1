#include "probe/engine/process/keeper.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <set>

#include "probe/engine/kernel/proc.hpp"
#include "probe/engine/leftovers.hpp"
#include "probe/engine/process/spawn.hpp"
#include "probe/engine/process/spawner.hpp"
#include "probe/engine/process/timer_filter.hpp"

namespace wireprobe {
namespace {

using namespace std::chrono_literals;

constexpr Duration stop_command_limit = 30s;
constexpr Duration grace = 5s;
constexpr Duration grace_when_orphaned = 300ms;
constexpr Duration kill_limit = 10s;

bool is_fault(int signal) {
  return signal == SIGSEGV || signal == SIGABRT || signal == SIGBUS || signal == SIGFPE || signal == SIGILL;
}

Exit exit_of(const siginfo_t& child) {
  if (child.si_code != CLD_EXITED) return {.signal = child.si_status};
  return is_fault(child.si_status - 128) ? Exit{.signal = child.si_status - 128}
                                         : Exit{.status = child.si_status};
}

class Keeper {
 public:
  Keeper(Fd channel, Oversight oversight) : channel_(std::move(channel)) {
    ::prctl(PR_SET_CHILD_SUBREAPER, 1);
    std::signal(SIGCHLD, SIG_DFL);
    sigset_t child_signal;
    sigemptyset(&child_signal);
    sigaddset(&child_signal, SIGCHLD);
    ::sigprocmask(SIG_BLOCK, &child_signal, nullptr);
    child_signals_ = Fd{::signalfd(-1, &child_signal, SFD_CLOEXEC)};
    if (oversight == Oversight::timer_filter) {
      filter_ = install_timer_filter();
      if (!filter_) tell({.type = Notice::Type::unfiltered, .value = errno});
    }
    if (oversight == Oversight::skipping_clock) {
      if (const int error = spawner_.emplace().error())
        tell({.type = Notice::Type::unfiltered, .value = error});
      tell({.type = Notice::Type::spawner, .value = spawner_->id()});
    }
    children_ = lists_of_children(::getpid(), spawner_ ? spawner_->id() : 0);
    tell({.type = Notice::Type::hello, .value = ::getpid()});
  }

  void serve() {
    while (true) {
      if (!attend(channel_.get(), -1)) continue;
      const auto packet = receive_packet(channel_.get());
      if (!packet) break;
      Order order = decode_order(packet->bytes);
      if (order.type == Order::Type::start) {
        start(std::move(order.launch), packet->fds);
      } else {
        stop(order.type == Order::Type::terminate ? grace : 0ms);
        tell({.type = Notice::Type::stopped, .value = has_children_ ? 1 : 0});
      }
    }
    stop(grace_when_orphaned);
  }

 private:
  void tell(const Notice& notice) {
    // Once for each command is enough, and the channel can never fill up.
    if (!told_.insert(notice.type).second) return;
    send_packet(channel_.get(), {reinterpret_cast<const char*>(&notice), sizeof notice});
  }

  void start(Launch launch, std::span<const Fd> streams) {
    told_.clear();
    launch_ = std::move(launch);
    leftovers_.begin();
    const auto spawn = [&] { return spawn_shell(launch_.command, launch_, streams); };
    root_ = spawner_ ? spawner_->run(spawn) : spawn();
    has_children_ = root_ > 0;
    group_ = std::max(root_, 0);
    if (root_ < 0) tell({.type = Notice::Type::not_started, .value = -root_});
  }

  void stop(Duration patience) {
    if (const std::string command = std::exchange(launch_.stop, ""); !command.empty()) {
      stopper_ = spawn_shell(command, launch_, {});
      has_children_ = has_children_ || stopper_ > 0;
      attend_while(stop_command_limit, [&] { return stopper_ > 0; });
    }
    if (has_children_) leftovers_.collect();
    if (patience > 0ms) {
      signal_children(SIGTERM);
      attend_while(patience, [&] { return has_children_; });
    }
    // Each death hands us its orphans, so killing our children reaches the whole tree in the end.
    attend_while(kill_limit, [&] {
      signal_children(SIGKILL);
      return has_children_;
    });
    leftovers_.remove();
  }

  void signal_children(int signal) {
    if (!has_children_) return;
    if (group_ > 0) ::kill(-group_, signal);
    for (ProcFile& list : children_) {
      for (const pid_t child : numbers_in(list.read().value_or(""))) {
        if (signal == SIGKILL || ::getpgid(child) != group_) ::kill(child, signal);
      }
    }
  }

  template <typename Condition>
  void attend_while(Duration limit, Condition condition) {
    const Instant end = Clock::now() + limit;
    while (condition() && Clock::now() < end) attend(-1, 20);
  }

  /// Waits for one event, deals with deaths and timer calls, and says whether `other` is readable.
  bool attend(int other, int timeout_ms) {
    pollfd events[] = {{child_signals_.get(), POLLIN}, {filter_.get(), POLLIN}, {other, POLLIN}};
    ::poll(events, std::size(events), timeout_ms);
    if (signalfd_siginfo unused; events[0].revents != 0 && ::read(events[0].fd, &unused, sizeof unused) > 0) {
      reap();
    }
    if ((events[1].revents & POLLIN) != 0) {
      answer_timer_call(filter_, [&] { tell({.type = Notice::Type::set_a_timer}); });
    }
    return events[2].revents != 0;
  }

  /// Tells of a death before it reaps, so that a lane that finds the process gone has the news as well.
  void reap() {
    while (has_children_) {
      siginfo_t child{};
      has_children_ = ::waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) == 0;
      if (!has_children_) tell({.type = Notice::Type::emptied, .exit = last_exit_});
      if (child.si_pid == 0) return;
      last_exit_ = exit_of(child);
      if (child.si_pid == root_) {
        tell({.type = Notice::Type::exited, .exit = last_exit_});
      } else if (is_fault(last_exit_.signal)) {
        tell({.type = Notice::Type::faulted, .exit = last_exit_});
      }
      if (child.si_pid == stopper_) stopper_ = 0;
      ::waitpid(child.si_pid, nullptr, 0);
      // The number of an empty group can be given to a stranger.
      if (group_ > 0 && ::kill(-group_, 0) != 0) group_ = 0;
    }
  }

  Fd channel_;
  Fd child_signals_;
  Fd filter_;
  std::optional<Spawner> spawner_;
  std::vector<ProcFile> children_;
  std::set<Notice::Type> told_;
  Launch launch_;
  Leftovers leftovers_;
  pid_t root_ = 0;
  pid_t group_ = 0;
  pid_t stopper_ = 0;
  bool has_children_ = false;
  Exit last_exit_;
};

}  // namespace

void run_keeper(Fd channel, Oversight oversight) {
  Keeper keeper{std::move(channel), oversight};
  keeper.serve();
  ::_exit(0);
}

}  // namespace wireprobe
