#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "probe/engine/clock/skipping_clock.hpp"
#include "probe/engine/engine.hpp"
#include "probe/engine/kernel/sock_diag.hpp"
#include "probe/engine/ports.hpp"
#include "probe/engine/process/nursery.hpp"
#include "probe/engine/reactor.hpp"

namespace wireprobe {

/// All that it takes to run one server at a time: ports, a folder, a keeper and an event loop. Only one
/// thread uses a lane at any time, so nothing below the scheduler needs a lock.
class Lane {
 public:
  Lane(const Nursery& nursery, const EngineOptions& engine_options, std::size_t number);

  /// The closest that this machine allows.
  Oversight best_oversight();
  /// Why that is not the skipping clock, and what follows from it. Empty if it is.
  const MaybeDoubt& machine_limit() const { return machine_limit_; }
  /// Null unless best_oversight() has returned the skipping clock.
  SkippingClock* clock() { return clock_ ? &*clock_ : nullptr; }

  const KeeperHandle& keeper(Oversight oversight);
  /// A keeper holds one command at a time, so those that run beside a server have their own.
  const KeeperHandle& command_keeper();

  /// Moves to other ports unless any server could bind these, and says whether it did. A port that the
  /// script has fixed stays.
  bool renew_ports();
  std::uint16_t port() const { return port_->port(); }
  /// PORT, PORT2 and DIR.
  Values places() const;

  /// Lets another lane have this one's share of the processors, since it will only be waiting.
  void rest();
  bool is_resting() const { return !on_rest; }

  const EngineOptions& options;
  const std::string folder;
  Reactor reactor;
  SockDiag diag;
  std::vector<char> buffer = std::vector<char>(std::size_t{128} * 1024);  ///< Holds any datagram.
  std::function<void()> on_rest;  ///< Called by the next rest(), once.

 private:
  Oversight try_oversights();

  const Nursery& nursery_;
  std::optional<Oversight> best_oversight_;
  MaybeDoubt machine_limit_;
  std::optional<SkippingClock> clock_;  ///< It must outlast its keeper.
  std::map<Oversight, KeeperHandle> keepers_;
  std::optional<KeeperHandle> command_keeper_;
  std::optional<PortLease> port_;
  std::optional<PortLease> spare_port_;
};

}  // namespace wireprobe
