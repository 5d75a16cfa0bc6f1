#pragma once

#include <string>
#include <unordered_set>

#include "probe/engine/kernel/sock_diag.hpp"
#include "probe/engine/kernel/tree.hpp"

namespace wireprobe {

/// Tells whether anything that a tree holds could wake it without our doing.
class DescriptorCheck {
 public:
  DescriptorCheck(Tree& tree, SockDiag& diag) : tree_(tree), diag_(diag) {}

  /// Vouches for the server's end of a connection of ours.
  void trust_socket(std::uint64_t inode);

  /// For Tree::while_asleep(). `armed` says that the tree has set a timerfd.
  MaybeDoubt check(Instant horizon, bool armed);

 private:
  MaybeDoubt check_process(Process& process, Instant horizon, bool armed);
  MaybeDoubt check_socket(const Process& process, int number, const std::string& target);

  Tree& tree_;
  SockDiag& diag_;
  std::unordered_set<std::string> harmless_;  ///< Targets of /proc/P/fd links that can never turn harmful.
  std::vector<std::uint64_t> needed_peers_;   ///< Sockets that must turn out to be in the tree.
};

/// The executable of a process that holds the socket. Empty if the tree has none that we can see.
std::optional<std::string> program_holding(Tree& tree, std::uint64_t socket_inode);

}  // namespace wireprobe
