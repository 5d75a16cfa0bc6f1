#pragma once

#include <memory>
#include <mutex>
#include <thread>

#include "probe/engine/clock/stops.hpp"
#include "probe/engine/kernel/tree.hpp"
#include "probe/engine/reactor.hpp"

namespace wireprobe {

/// The clock of a lane's server, which can skip while that sleeps. docs/settling.md has the rule.
///
/// A thread of its own traces all that the keeper starts, and learns each deadline. The lane's thread calls
/// everything here. The two share one TracedServer, under a mutex.
class SkippingClock : public TreeTracer {
 public:
  /// Traces a keeper's spawner (process/spawner.hpp). Throws Error if that is refused.
  SkippingClock(Reactor& reactor, pid_t spawner);
  /// Waits for the keeper to end, so close that first.
  ~SkippingClock() override;

  /// Forgets the last server. The next one starts with its clock this far ahead.
  void reset(Nanos ahead);
  Nanos offset() const { return server_.time.offset(); }

  void watch() { alarm_.watch_reading(); }
  /// Fires what has fallen due. It must be called whenever descriptor() is readable.
  void service();
  void fire();
  int descriptor() const { return alarm_.get(); }
  /// Makes the next stop of this kind wake the reactor.
  void wake_on(Stop stop);

  /// Changes whenever a thread stops for us.
  std::uint64_t stops() const;
  Instant next_due() const;

  enum class Skip { refused, to_deadline, whole_way };
  /// Skips to `until`, or to an earlier deadline, which it fires. The caller has shown that all was asleep
  /// after stops() returned `stops_before`.
  Skip skip(Instant until, std::uint64_t stops_before);

  enum class Standing { untraced, traced, in_timed_wait, stopped_by_signal };
  Standing standing_of(pid_t thread) const;
  bool is_about_to_handle(pid_t thread, char state) const override;
  std::optional<std::uint64_t> births_and_deaths() const override;
  /// Takes over the timeout of a read in which a thread sleeps.
  void adopt_wait(pid_t thread, const Call& call, Nanos timeout);
  std::optional<Nanos> socket_timeout(pid_t process, int number, int option, SockDiag& diag) const;
  bool limits_stalls() const;

  /// For the rest of the probe, stops the server at every call, so that touched() can be less than all.
  void follow_every_call();
  /// For a thread that has run and now sleeps. True if it was not being followed, and has been woken for
  /// that.
  bool begin_to_follow(pid_t thread, bool may_wake);
  Touched touched() const;

  /// Whether the server has been in touch with anything outside since begin_probe().
  bool has_called_outside() const;
  bool leads_outside(std::uint64_t socket) const;
  void begin_probe();

  /// Throws Untraceable if the clock has not been kept true.
  void require_true() const;

 private:
  void trace(pid_t spawner);
  void set_alarm(Instant real_time);
  void fire_locked();

  Descriptor alarm_;  ///< A timerfd.
  SockDiag diag_;     ///< The tracer's.
  mutable std::mutex mutex_;
  TracedServer server_;
  std::uint64_t stops_ = 0;
  std::optional<Stop> awaited_;
  Instant alarm_time_ = never;
  std::jthread tracer_;
};

}  // namespace wireprobe
