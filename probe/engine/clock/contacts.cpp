#include "probe/engine/clock/contacts.hpp"

#include <fmt/format.h>
#include <netinet/in.h>
#include <sys/uio.h>
#include <sys/un.h>

#include <algorithm>

namespace wireprobe {
namespace {

constexpr std::uint64_t unknown_socket = 0;

/// The address as one of IPv4 or IPv6 loopback, if it is on this machine by its looks.
std::optional<sockaddr_storage> as_loopback(sockaddr_storage address) {
  auto& v4 = reinterpret_cast<sockaddr_in&>(address);
  auto& v6 = reinterpret_cast<sockaddr_in6&>(address);
  if (address.ss_family == AF_INET6 && IN6_IS_ADDR_V4MAPPED(&v6.sin6_addr)) {
    v4 = {AF_INET, v6.sin6_port, {v6.sin6_addr.s6_addr32[3]}};
  }
  if (address.ss_family == AF_INET) {
    if (v4.sin_addr.s_addr == INADDR_ANY) v4.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    return ntohl(v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET ? std::optional{address}
                                                                           : std::nullopt;
  }
  if (IN6_IS_ADDR_UNSPECIFIED(&v6.sin6_addr)) v6.sin6_addr = in6addr_loopback;
  return IN6_IS_ADDR_LOOPBACK(&v6.sin6_addr) ? std::optional{address} : std::nullopt;
}

std::optional<std::uint64_t> reached_by_path(pid_t thread, const sockaddr_un& address, socklen_t size,
                                             SockDiag& diag) {
  std::string path{address.sun_path, std::min(size - sizeof address.sun_family, sizeof address.sun_path)};
  const bool is_abstract = path.starts_with('\0');
  if (!is_abstract) {
    path.resize(std::min(path.find('\0'), path.size()));
    if (!path.starts_with('/')) path.insert(0, fmt::format("/proc/{}/cwd/", thread));
    if (::access(path.c_str(), F_OK) != 0 && errno == ENOENT) return std::nullopt;
  }
  const auto listener = diag.unix_listener(path);
  return listener ? listener->inode : unknown_socket;
}

/// The inode of the socket at this address. Empty if nothing is there to hear it.
std::optional<std::uint64_t> reached(pid_t thread, int number, const sockaddr_storage& address,
                                     socklen_t size, SockDiag& diag) {
  if (address.ss_family == AF_UNSPEC || address.ss_family == AF_NETLINK) return std::nullopt;
  if (address.ss_family == AF_UNIX) {
    return reached_by_path(thread, reinterpret_cast<const sockaddr_un&>(address), size, diag);
  }
  const SocketKind kind = socket_kind(thread, number);
  if (kind != SocketKind::tcp && kind != SocketKind::udp) return unknown_socket;
  // getaddrinfo connects to port 0 to learn the route.
  if (reinterpret_cast<const sockaddr_in&>(address).sin_port == 0) return std::nullopt;
  const auto local = as_loopback(address);
  return local ? diag.receiver_at(*local, kind == SocketKind::udp) : unknown_socket;
}

}  // namespace

void Contacts::note(Tracee& tracee, SockDiag& diag) {
  const Call call = tracee.call();
  const int number = call.as_int(0);
  switch (call.number) {
    case SYS_connect: return note_destination(tracee, number, call.arguments[1], call.as_int(2), diag);
    case SYS_sendto: return note_destination(tracee, number, call.arguments[4], call.as_int(5), diag);
    case SYS_sendmsg:
    case SYS_sendmmsg: {
      const unsigned count = call.number == SYS_sendmsg ? 1 : std::min<unsigned>(call.as_int(2), UIO_MAXIOV);
      for (unsigned index = 0; index < count; ++index) {
        const auto message = tracee.read<msghdr>(call.arguments[1] + index * sizeof(mmsghdr));
        if (!message) return;
        note_destination(tracee, number, reinterpret_cast<std::uint64_t>(message->msg_name),
                         message->msg_namelen, diag);
      }
      return;
    }
    default: inside_.insert(inode_of(tracee.id, number));
  }
}

void Contacts::note_destination(const Tracee& tracee, int number, std::uint64_t address, socklen_t size,
                                SockDiag& diag) {
  sockaddr_storage destination{};
  if (address == 0 || size <= sizeof destination.ss_family || size > sizeof destination) return;
  if (!read_memory(tracee.id, address, &destination, size)) return;
  const std::uint64_t own = inode_of(tracee.id, number);
  inside_.insert(own);  // A UDP socket gets its port by sending.
  const auto socket = reached(tracee.id, number, destination, size, diag);
  if (!socket || is_inside(*socket)) return;
  outside_.insert(own);
  any_in_this_probe = true;
}

bool Contacts::is_inside(std::uint64_t socket) {
  if (socket == unknown_socket) return false;
  if (inside_.contains(socket)) return true;
  ProcFile ours{"/proc/self/fd"};
  if (!holds_socket(ours, socket)) return false;
  inside_.insert(socket);
  return true;
}

}  // namespace wireprobe
