#include "probe/engine/clock/skipping_clock.hpp"

#include <sys/ptrace.h>
#include <sys/timerfd.h>
#include <sys/wait.h>

#include <future>

namespace wireprobe {
namespace {

using namespace std::chrono_literals;

constexpr Instant at_once{1ns};
constexpr Nanos nudge_again_after = 2ms;  // A SIGCONT can cancel a nudge.

Fd make_alarm() {
  Fd timer{::timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC)};
  if (!timer) fail_to("make a timer");
  return timer;
}

}  // namespace

SkippingClock::SkippingClock(Reactor& reactor, pid_t spawner) : alarm_(reactor, make_alarm()) {
  std::promise<int> attached;
  std::future<int> error = attached.get_future();
  tracer_ = std::jthread{[this, spawner, attached = std::move(attached)]() mutable {
    constexpr long options = PTRACE_O_TRACESECCOMP | PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEEXEC |
                             PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK;
    const bool seized = ::ptrace(PTRACE_SEIZE, spawner, nullptr, options) == 0;
    attached.set_value(seized ? 0 : errno);
    if (seized) trace(spawner);
  }};
  if (const int reason = error.get(); reason != 0) fail_to("use ptrace", reason);
}

SkippingClock::~SkippingClock() = default;

void SkippingClock::trace(pid_t spawner) {
  while (true) {
    int status = 0;
    const pid_t thread = ::waitpid(-1, &status, __WALL | __WNOTHREAD);
    if (thread < 0 && errno == EINTR) continue;
    if (thread < 0 || (thread == spawner && !WIFSTOPPED(status))) return;
    if (thread == spawner && status >> 16 == PTRACE_EVENT_VFORK) {
      ::ptrace(PTRACE_CONT, spawner, nullptr, nullptr);
      continue;
    }
    const std::lock_guard lock{mutex_};
    ++stops_;
    const Stop stop = handle_stop(server_, thread, status, diag_);
    if (thread == spawner) server_.forget(spawner);  // The keeper is no part of the server.
    if (stop == awaited_ || server_.untraceable) {
      awaited_.reset();
      set_alarm(at_once);
    } else if (const Instant due = server_.next_due(true); due != never) {
      set_alarm(std::max(at_once, due - offset()));
    }
  }
}

/// It only ever brings the alarm forward: one that rings for nothing is cheaper than setting it each time.
void SkippingClock::set_alarm(Instant real_time) {
  if (real_time >= alarm_time_) return;
  alarm_time_ = real_time;
  const itimerspec setting{.it_value = to_timespec(real_time.time_since_epoch())};
  ::timerfd_settime(alarm_.get(), TFD_TIMER_ABSTIME, &setting, nullptr);
}

void SkippingClock::reset(Nanos ahead) {
  const std::lock_guard lock{mutex_};
  server_ = {};
  server_.time.skip(ahead);
}

void SkippingClock::service() {
  if (alarm_.take_ready()) fire();
}

void SkippingClock::fire() {
  const std::lock_guard lock{mutex_};
  if (std::uint64_t rings = 0; ::read(alarm_.get(), &rings, sizeof rings) > 0) alarm_time_ = never;
  fire_locked();
}

void SkippingClock::fire_locked() {
  const Instant fired_up_to = server_.time.now();
  if (server_.next_due(true) <= fired_up_to) {
    ++stops_;  // Whoever has just found all asleep must look again.
    server_.fire();
  }
  const Instant due = server_.next_due(true);
  if (due != never) set_alarm(due <= fired_up_to ? Clock::now() + nudge_again_after : due - offset());
}

void SkippingClock::wake_on(Stop stop) {
  const std::lock_guard lock{mutex_};
  awaited_ = stop;
}

std::uint64_t SkippingClock::stops() const {
  const std::lock_guard lock{mutex_};
  return stops_;
}

Instant SkippingClock::next_due() const {
  const std::lock_guard lock{mutex_};
  return server_.next_due(false);
}

SkippingClock::Skip SkippingClock::skip(Instant until, std::uint64_t stops_before) {
  const std::lock_guard lock{mutex_};
  if (stops_ != stops_before) return Skip::refused;
  server_.touched = {.all = !server_.follows_every_call};
  const Instant due = server_.next_due(false);
  const Nanos length = std::min(due, until) - server_.time.now();
  if (length > Nanos{}) server_.skip(length);
  fire_locked();
  if (due > until) return Skip::whole_way;
  awaited_ = Stop::began_to_wait;
  return Skip::to_deadline;
}

SkippingClock::Standing SkippingClock::standing_of(pid_t thread) const {
  const std::lock_guard lock{mutex_};
  const auto found = server_.threads.find(thread);
  if (found == server_.threads.end()) return Standing::untraced;
  if (found->second.stopped_by_signal) return Standing::stopped_by_signal;
  return found->second.wait ? Standing::in_timed_wait : Standing::traced;
}

bool SkippingClock::is_about_to_handle(pid_t thread, char state) const {
  const Standing standing = standing_of(thread);
  // A new thread stops before we have met it. One that has ended stays with us until we have seen that.
  return standing != (state == 't' ? Standing::stopped_by_signal : Standing::untraced);
}

void SkippingClock::adopt_wait(pid_t thread, const Call& call, Nanos timeout) {
  const std::lock_guard lock{mutex_};
  const auto found = server_.threads.find(thread);
  if (found == server_.threads.end()) return;
  found->second.wait_to_adopt.emplace(call, server_.time.now() + timeout);
  nudge(found->second.process, thread);
}

std::optional<Nanos> SkippingClock::socket_timeout(pid_t process, int number, int option,
                                                   SockDiag& diag) const {
  const std::lock_guard lock{mutex_};
  return server_.socket_timeouts.of(process, number, option, diag);
}

std::optional<std::uint64_t> SkippingClock::births_and_deaths() const {
  const std::lock_guard lock{mutex_};
  return server_.has_let_go ? std::nullopt : std::optional{server_.births_and_deaths};
}

void SkippingClock::follow_every_call() {
  const std::lock_guard lock{mutex_};
  server_.follows_every_call = true;
}

bool SkippingClock::begin_to_follow(pid_t thread, bool may_wake) {
  const std::lock_guard lock{mutex_};
  const auto found = server_.threads.find(thread);
  if (!server_.follows_every_call || found == server_.threads.end() || found->second.is_followed)
    return false;
  server_.touched.all = true;
  if (may_wake) nudge(found->second.process, thread);
  return may_wake;
}

Touched SkippingClock::touched() const {
  const std::lock_guard lock{mutex_};
  return server_.touched;
}

bool SkippingClock::limits_stalls() const {
  const std::lock_guard lock{mutex_};
  return server_.socket_timeouts.limits_stalls();
}

bool SkippingClock::has_called_outside() const {
  const std::lock_guard lock{mutex_};
  return server_.contacts.any_in_this_probe;
}

bool SkippingClock::leads_outside(std::uint64_t socket) const {
  const std::lock_guard lock{mutex_};
  return server_.contacts.leads_outside(socket);
}

void SkippingClock::begin_probe() {
  const std::lock_guard lock{mutex_};
  server_.contacts.any_in_this_probe = false;
  server_.follows_every_call = false;
  server_.touched.all = true;
}

void SkippingClock::require_true() const {
  const std::lock_guard lock{mutex_};
  if (server_.untraceable) throw Untraceable{*server_.untraceable};
}

}  // namespace wireprobe
