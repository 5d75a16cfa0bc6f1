#pragma once

#include <cstdint>

#include "probe/engine/system.hpp"

namespace wireprobe {

/// A port that no other lane, of this wireprobe or another, will use while the lease lasts.
class PortLease {
 public:
  /// A free port with five digits, below the range that the kernel hands to clients.
  static PortLease any();
  /// Throws Error if another wireprobe has it.
  static PortLease exactly(std::uint16_t port);

  std::uint16_t port() const { return port_; }

 private:
  explicit PortLease(std::uint16_t port);

  std::uint16_t port_;
  Fd lock_;
};

/// Whether a server could bind the port now, over TCP and UDP, even without SO_REUSEADDR.
bool is_unused(std::uint16_t port);

}  // namespace wireprobe
