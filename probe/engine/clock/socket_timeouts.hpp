#pragma once

#include <map>

#include "probe/engine/clock/server_time.hpp"
#include "probe/engine/clock/tracee.hpp"
#include "probe/engine/kernel/sock_diag.hpp"

namespace wireprobe {

/// SO_RCVTIMEO or SO_SNDTIMEO of another process's socket: zero for none. Empty if we may not ask.
std::optional<Nanos> ask_socket_timeout(pid_t process, int number, int option);

/// The timeouts that a server has set on sockets, which the arguments of its reads and writes do not show.
class SocketTimeouts {
 public:
  /// For a thread that enters setsockopt with SO_RCVTIMEO, SO_SNDTIMEO or TCP_USER_TIMEOUT.
  void note(Tracee& tracee);

  /// Like ask_socket_timeout(), but it seldom has to ask.
  std::optional<Nanos> of(pid_t process, int number, int option, SockDiag& diag) const;

  /// Whether the kernel may drop a connection whose peer has stopped reading.
  bool limits_stalls() const { return limits_stalls_; }

 private:
  bool limits_stalls_ = false;
  std::map<std::pair<int, std::uint64_t>, Nanos> by_option_and_inode_;
};

}  // namespace wireprobe
