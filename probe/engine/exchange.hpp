#pragma once

#include <deque>
#include <map>

#include "probe/engine/instance.hpp"
#include "probe/engine/link/connection.hpp"
#include "probe/engine/window.hpp"

namespace wireprobe {

/// When a connection brought bytes or an ending since the arrivals were last taken.
struct Arrival {
  Instant first;
  Instant last;
  Nanos slept_before_first{};  ///< How long the server had slept in this step by then.
  Nanos slept_before_last{};
};

/// The traffic of one probe with one server: moves bytes on all connections at once, and lets the server's
/// time pass. All its times are on the server's clock. docs/settling.md has the rule.
class Exchange {
 public:
  Exchange(Lane& lane, Instance& instance, Duration idle) : lane_(lane), instance_(instance), idle_(idle) {}
  /// Resets what is still open.
  ~Exchange();

  Instant now() const { return instance_.now(); }
  void begin_step();

  /// Throws Error if the probe's first connection fails. A later one is `refused`.
  /// It takes the place of the one at `index`, unless that is the next free one.
  Connection& connect(std::size_t index, Instant deadline);

  /// Writes while it reads. False if the deadline came first.
  bool write(Connection& connection, std::string_view bytes, Instant deadline);
  /// Waits until the server has read and dealt with all that was written. False if it has not within `idle`.
  bool await_reading(Connection& connection);

  /// Listens until `is_met`, which is asked in silence, and until all has been silent for `idle`.
  Window::State listen(Instant deadline, const std::function<bool()>& is_met);
  /// Gives up once it has really waited for `patience`.
  void listen_for(Duration duration, std::optional<Duration> patience = std::nullopt);

  /// False only if the last listening has shown that nothing can come before then.
  bool may_stir_before(Instant time) const { return !skipped_all_ || instance_.next_due() <= time; }

  /// Closes every connection, and lets a server that will be reused deal with that.
  void leave();

  std::deque<Connection>& connections() { return connections_; }
  std::optional<Arrival> arrival(std::size_t connection) const;
  bool has_arrivals() const { return !arrivals_.empty(); }
  /// By index of connection.
  std::map<std::size_t, Arrival> take_arrivals() { return std::exchange(arrivals_, {}); }
  /// Why most of this step's time was really waited for, if it was.
  MaybeDoubt waited_because() const;

 private:
  /// Reads and writes what it can, first waiting until `real_until` if there is nothing.
  Connection::Progress pump(Instant real_until);
  /// Skips time if the server is shown to be asleep, and else waits a little. It never goes past `until`,
  /// and skips nothing if `is_over` holds by then.
  Connection::Progress pass_time(Instant until, const std::function<bool()>& is_over = nullptr);
  Connection::Progress skip(Instant until);
  Connection::Progress wait(Instant until);
  /// False if `end` came first.
  bool await(const std::function<bool()>& condition, Instant end);
  void await_sleep();
  Window::State run_window(Instant deadline, const std::function<bool()>& is_met);
  void note(MaybeDoubt doubt);
  MaybeDoubt check_far_ends();
  bool has_accepted();
  Nanos slept() const;

  Lane& lane_;
  Instance& instance_;
  Duration idle_;
  std::deque<Connection> connections_;
  std::map<std::size_t, Arrival> arrivals_;
  bool flooded_ = false;  ///< In this step.

  MaybeDoubt doubt_;          ///< From the last look.
  MaybeDoubt lasting_doubt_;  ///< The last in this step that was more than the server being at work.
  Instant step_began_;        ///< In real time.
  Nanos skipped_before_step_{};
  bool skipped_all_ = false;             ///< The last pass_time() reached its end with the server asleep.
  Instant stirred_;                      ///< The real time of the last event. Looks grow rarer from then on.
  int yields_ = 0;                       ///< Since then.
  Nanos slept_{};                        ///< In this step, up to the present wait.
  std::optional<Instant> asleep_since_;  ///< In the present wait, if it began with the server asleep.
};

}  // namespace wireprobe
