#pragma once

#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "probe/engine/clock/skipping_clock.hpp"
#include "probe/engine/kernel/tree.hpp"

namespace wireprobe {

/// Tells whether a socket of a tree could wake it without our doing. A stranger who comes to a listening
/// socket unasked does not count.
class SocketCheck {
 public:
  SocketCheck(SockDiag& diag, const SkippingClock* clock) : diag_(diag), clock_(clock) {}

  /// Vouches for the server's end of a connection of ours.
  void trust(std::uint64_t inode) { harmless_.insert(inode); }
  /// Whether it can never turn harmful.
  bool is_settled(std::uint64_t inode) const { return harmless_.contains(inode); }

  MaybeDoubt check(pid_t process, int number, std::uint64_t inode);
  /// After a round of check(): whether the other ends of those sockets are in the tree.
  MaybeDoubt check_peers(Tree& tree);
  void forget_peers() { needed_peers_.clear(); }

 private:
  MaybeDoubt check_tcp(pid_t process, std::uint64_t inode);
  MaybeDoubt check_unix(std::uint64_t inode);
  MaybeDoubt settle(std::uint64_t inode);

  struct NeededPeer {
    std::uint64_t peer = 0;
    std::uint64_t settles = 0;  ///< A socket that needs no further look once its peer is found, if any.
  };

  SockDiag& diag_;
  const SkippingClock* clock_;
  std::unordered_set<std::uint64_t> harmless_;
  TcpSockets addresses_;
  std::vector<NeededPeer> needed_peers_;
};

}  // namespace wireprobe
