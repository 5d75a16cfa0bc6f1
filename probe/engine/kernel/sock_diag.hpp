#pragma once

#include <sys/socket.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>

#include "probe/engine/system.hpp"
#include "probe/model/server.hpp"

struct nlmsghdr;

namespace wireprobe {

/// One end of a TCP connection, as the kernel has it.
struct TcpEnd {
  bool established = false;    ///< The handshake is over, so the other members mean something.
  std::uint64_t inode = 0;     ///< 0 before it is accepted and after it is closed.
  bool closing = false;        ///< Its owner has closed it, or shut down its sending side.
  std::uint64_t received = 0;  ///< A FIN counts as one.
  std::uint32_t unread = 0;
  std::uint32_t unacknowledged = 0;  ///< Those that are unsent included.
  std::uint32_t unsent = 0;
  std::uint64_t sent = 0;
  bool peer_has_closed = false;
  bool stalled = false;  ///< The peer has acknowledged all that was sent, and has no room for more.
};

struct TcpAddresses {
  sockaddr_storage local{};
  sockaddr_storage remote{};
};
using TcpSockets = std::unordered_map<std::uint64_t, TcpAddresses>;  ///< By inode.

struct UnixEnd {
  std::uint64_t peer = 0;  ///< Its inode: 0 before it is accepted and after it is closed.
  bool awaits_accept = false;
};

struct Listener {
  Address address;
  std::uint64_t inode = 0;
};

/// Looks at sockets of any process on this machine without touching them. Throws Error.
class SockDiag {
 public:
  SockDiag();

  /// The end whose own address is `local`. Empty if there is none, or only a remnant in TIME_WAIT.
  std::optional<TcpEnd> tcp_end(const sockaddr_storage& local, const sockaddr_storage& remote);

  /// What a client would reach on this port of 127.0.0.1, or else of ::1.
  std::optional<Listener> loopback_listener(std::uint16_t port, bool udp);

  /// The inode of the socket that takes what is sent to this address of this machine.
  std::optional<std::uint64_t> receiver_at(const sockaddr_storage& address, bool udp);

  /// All that listen, or all others. This takes a walk through the kernel's tables.
  TcpSockets tcp_sockets(bool listeners);

  /// An abstract name begins with a NUL.
  std::optional<Listener> unix_listener(const std::string& path);

  std::optional<UnixEnd> unix_end(std::uint64_t inode);

 private:
  using OnSocket = std::function<void(const nlmsghdr&)>;
  void find_inet(int protocol, const sockaddr_storage& source, const sockaddr_storage& destination,
                 const OnSocket& on_socket);
  template <typename Request>
  void ask(const Request& request, bool all, const OnSocket& on_socket);

  Fd netlink_;
};

}  // namespace wireprobe
