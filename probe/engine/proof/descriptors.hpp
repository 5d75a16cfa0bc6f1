#pragma once

#include <string>
#include <unordered_set>

#include "probe/engine/proof/sockets.hpp"

namespace wireprobe {

/// Tells whether anything that a tree holds could wake it without our doing.
class DescriptorCheck {
 public:
  DescriptorCheck(Tree& tree, SockDiag& diag, const SkippingClock* clock)
      : tree_(tree), sockets_(diag, clock) {}

  /// Vouches for the server's end of a connection of ours.
  void trust_socket(std::uint64_t inode) { sockets_.trust(inode); }

  /// Takes what has been touched since all was last found harmless, which found_harmless() says.
  void begin_look(Touched touched);
  void found_harmless() { touched_sockets_.clear(); }
  /// False if the server cannot have written to this socket or closed it.
  bool may_have_touched(std::uint64_t inode) const {
    return touched_.all || touched_sockets_.contains(inode);
  }

  /// For Tree::while_asleep(), after begin_look().
  MaybeDoubt check();

 private:
  MaybeDoubt check_all(Process& process);
  MaybeDoubt check_touched(Process& process);
  MaybeDoubt check_one(Process& process, int number, const std::string& target);
  MaybeDoubt check_special(pid_t process, int number, std::string_view target);

  Tree& tree_;
  SocketCheck sockets_;
  Touched touched_;
  std::unordered_set<std::uint64_t> touched_sockets_;
  std::unordered_set<std::string> passive_;  ///< Targets of /proc/P/fd links that can never turn harmful.
};

/// Its timeouts are the kernel's, so they are wrong if they are absolute and the clock is ahead.
inline Doubt busy_io_uring() { return {"it has work pending in an io_uring"}; }

}  // namespace wireprobe
