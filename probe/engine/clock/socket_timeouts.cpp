#include "probe/engine/clock/socket_timeouts.hpp"

#include <algorithm>

namespace wireprobe {

std::optional<Nanos> ask_socket_timeout(pid_t process, int number, int option) {
  const Fd socket = borrow_descriptor(process, number);
  timeval limit{};
  socklen_t size = sizeof limit;
  if (!socket || ::getsockopt(socket.get(), SOL_SOCKET, option, &limit, &size) != 0) return std::nullopt;
  return length_of(limit);
}

void SocketTimeouts::note(Tracee& tracee) {
  const Call call = tracee.call();
  if (call.as_int(1) != SOL_SOCKET) {
    limits_stalls_ = true;
    return;
  }
  const auto limit = tracee.read<timeval>(call.arguments[3]);
  if (!limit || !is_valid(*limit)) return;
  by_option_and_inode_[{call.as_int(2), inode_of(tracee.id, call.as_int(0))}] = length_of(*limit);
}

std::optional<Nanos> SocketTimeouts::of(pid_t process, int number, int option, SockDiag& diag) const {
  if (by_option_and_inode_.empty()) return Nanos{};
  const auto found = by_option_and_inode_.find({option, inode_of(process, number)});
  if (found != by_option_and_inode_.end()) return found->second;
  if (const auto asked = ask_socket_timeout(process, number, option)) return asked;
  // A TCP socket inherits the timeouts of its listener.
  const bool may_inherit = std::ranges::any_of(diag.tcp_sockets(true), [&](const auto& listener) {
    return by_option_and_inode_.contains({option, listener.first});
  });
  return may_inherit ? std::nullopt : std::optional{Nanos{}};
}

}  // namespace wireprobe
