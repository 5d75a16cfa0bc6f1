#pragma once

#include <unordered_set>

#include "probe/engine/clock/tracee.hpp"
#include "probe/engine/kernel/sock_diag.hpp"

namespace wireprobe {

/// Notices when a server connects or sends to something that is neither one of its own processes nor us.
/// That lives in real time, and may answer or call back.
class Contacts {
 public:
  /// For a thread that enters bind, listen, connect, sendto, sendmsg or sendmmsg.
  void note(Tracee& tracee, SockDiag& diag);

  /// Whether the socket with this inode has been used for such a contact.
  bool leads_outside(std::uint64_t socket) const { return outside_.contains(socket); }

  bool any_in_this_probe = false;

 private:
  void note_destination(const Tracee& tracee, int number, std::uint64_t address, socklen_t size,
                        SockDiag& diag);
  bool is_inside(std::uint64_t socket);

  std::unordered_set<std::uint64_t> inside_;
  std::unordered_set<std::uint64_t> outside_;
};

}  // namespace wireprobe
