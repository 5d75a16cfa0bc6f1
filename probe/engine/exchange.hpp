#pragma once

#include <deque>

#include "probe/engine/instance.hpp"
#include "probe/engine/link/connection.hpp"

namespace wireprobe {

/// What a step listens for.
struct Listening {
  Connection* own = nullptr;
  std::optional<std::string> until;
  Instant deadline;
  Duration later{};  ///< How long a patient run could go on listening after this step.
};

struct StepEnd {
  bool timeout = false;
  std::optional<std::string> waited_because;  ///< Set if it took the whole idle window.
};

/// The traffic of one probe with one server: moves bytes on all connections at once, and tells when a step
/// is over. docs/settling.md has the rule.
class Exchange {
 public:
  Exchange(Lane& lane, Instance& instance, Duration idle, bool patient)
      : lane_(lane), instance_(instance), idle_(idle), patient_(patient) {}
  /// Resets what is still open.
  ~Exchange();

  /// Throws Error if the probe's first connection fails. A later one is `refused`.
  Connection& connect(Instant deadline);

  /// Writes while it reads. False if the deadline came first.
  bool write(Connection& connection, std::string_view bytes, Instant deadline);
  /// Waits until the server has read and dealt with all that was written. False if it has not within `idle`.
  bool await_reading(Connection& connection);

  StepEnd listen(const Listening& listening);
  void listen_for(Duration duration);

  /// Closes every connection, and lets a server that will be reused deal with that.
  void leave();

  std::deque<Connection>& connections() { return connections_; }

 private:
  /// Reads and writes what it can, first waiting until `until` if there is nothing.
  Connection::Progress pump(Instant until);
  /// Like pump(), for a wait that began at `since`: a long one frees the lane's share of the processors.
  Connection::Progress wait(Instant since, Instant until);
  template <typename Condition>
  bool await(Condition condition);
  MaybeDoubt prove_done(Instant horizon);
  MaybeDoubt check_far_ends();
  bool awaits_accept(Instant deadline);

  Lane& lane_;
  Instance& instance_;
  Duration idle_;
  bool patient_;
  std::deque<Connection> connections_;
  bool flooded_ = false;  ///< In this step.
};

}  // namespace wireprobe
