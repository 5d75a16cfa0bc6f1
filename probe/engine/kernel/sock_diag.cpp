#include "probe/engine/kernel/sock_diag.hpp"

#include <arpa/inet.h>
#include <linux/inet_diag.h>
#include <linux/rtnetlink.h>
#include <linux/sock_diag.h>
#include <linux/tcp.h>
#include <linux/unix_diag.h>
#include <sys/stat.h>

#include <array>
#include <cstring>

namespace wireprobe {
namespace {

/// From the kernel's tcp_states.h. <netinet/tcp.h> has them too, but cannot stand beside <linux/tcp.h>.
enum State {
  established = 1,
  syn_sent = 2,
  syn_received = 3,
  time_wait = 6,
  closed = 7,
  close_wait = 8,
  listening = 10
};

template <typename Body>
const Body& body_of(const nlmsghdr& message) {
  return *static_cast<const Body*>(NLMSG_DATA(&message));
}

/// The bytes of the attribute `type` that follows the body, if there is one.
template <typename Body>
std::string_view attribute(const nlmsghdr& message, int type) {
  int left = static_cast<int>(message.nlmsg_len - NLMSG_LENGTH(sizeof(Body)));
  for (auto* at = reinterpret_cast<const rtattr*>(&body_of<Body>(message) + 1); RTA_OK(at, left);
       at = RTA_NEXT(at, left)) {
    if (at->rta_type == type) return {static_cast<const char*>(RTA_DATA(at)), RTA_PAYLOAD(at)};
  }
  return {};
}

/// A struct from a kernel that may know fewer or more of its members.
template <typename Struct>
Struct as_struct(std::string_view bytes) {
  Struct value{};
  bytes.copy(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

void put_address(const sockaddr_storage& address, __be16& port, __be32* host) {
  const auto& v4 = reinterpret_cast<const sockaddr_in&>(address);
  const auto& v6 = reinterpret_cast<const sockaddr_in6&>(address);
  port = v4.sin_port;
  if (address.ss_family == AF_INET) {
    *host = v4.sin_addr.s_addr;
  } else {
    std::memcpy(host, &v6.sin6_addr, sizeof v6.sin6_addr);
  }
}

sockaddr_storage take_address(int family, __be16 port, const __be32* host) {
  sockaddr_storage address{.ss_family = static_cast<sa_family_t>(family)};
  auto& v4 = reinterpret_cast<sockaddr_in&>(address);
  v4.sin_port = port;
  if (family == AF_INET) {
    v4.sin_addr.s_addr = *host;
  } else {
    std::memcpy(&reinterpret_cast<sockaddr_in6&>(address).sin6_addr, host, sizeof(in6_addr));
  }
  return address;
}

sockaddr_storage loopback(int family, std::uint16_t port) {
  sockaddr_storage address{};
  if (family == AF_INET) {
    const sockaddr_in v4{.sin_family = AF_INET, .sin_port = htons(port), .sin_addr{htonl(INADDR_LOOPBACK)}};
    std::memcpy(&address, &v4, sizeof v4);
  } else {
    const sockaddr_in6 v6{.sin6_family = AF_INET6, .sin6_port = htons(port), .sin6_addr = in6addr_loopback};
    std::memcpy(&address, &v6, sizeof v6);
  }
  return address;
}

}  // namespace

SockDiag::SockDiag() : netlink_(::socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG)) {
  if (!netlink_) fail_to("open a sock_diag socket");
}

template <typename Request>
void SockDiag::ask(const Request& request, bool all, const OnSocket& on_socket) {
  struct {
    nlmsghdr header;
    Request body;
  } question{{.nlmsg_len = sizeof question, .nlmsg_type = SOCK_DIAG_BY_FAMILY}, request};
  question.header.nlmsg_flags = NLM_F_REQUEST | (all ? NLM_F_DUMP : 0);
  if (::send(netlink_.get(), &question, sizeof question, 0) < 0) fail_to("ask sock_diag");
  alignas(nlmsghdr) std::array<char, 8192> answer;
  do {
    int left = static_cast<int>(::recv(netlink_.get(), answer.data(), answer.size(), 0));
    if (left < 0) fail_to("read from sock_diag");
    for (auto* at = reinterpret_cast<nlmsghdr*>(answer.data()); NLMSG_OK(at, left);
         at = NLMSG_NEXT(at, left)) {
      if (at->nlmsg_type == NLMSG_DONE || at->nlmsg_type == NLMSG_ERROR) return;
      on_socket(*at);
    }
  } while (all);
}

void SockDiag::find_inet(int protocol, const sockaddr_storage& source, const sockaddr_storage& destination,
                         const OnSocket& on_socket) {
  inet_diag_req_v2 request{.sdiag_family = static_cast<__u8>(source.ss_family),
                           .sdiag_protocol = static_cast<__u8>(protocol),
                           .idiag_ext = 1 << (INET_DIAG_INFO - 1),
                           .idiag_states = ~0U,
                           .id{.idiag_cookie{INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}}};
  put_address(source, request.id.idiag_sport, request.id.idiag_src);
  put_address(destination, request.id.idiag_dport, request.id.idiag_dst);
  ask(request, false, on_socket);
}

std::optional<TcpEnd> SockDiag::tcp_end(const sockaddr_storage& local, const sockaddr_storage& remote) {
  std::optional<TcpEnd> end;
  find_inet(IPPROTO_TCP, local, remote, [&](const nlmsghdr& message) {
    const auto& socket = body_of<inet_diag_msg>(message);
    const std::string_view info = attribute<inet_diag_msg>(message, INET_DIAG_INFO);
    const bool opening = socket.idiag_state == syn_sent || socket.idiag_state == syn_received;
    // With no such connection the kernel answers with the listener. A remnant has no details.
    if (socket.idiag_state == listening || (info.empty() && !opening)) return;
    const auto details = as_struct<tcp_info>(info);
    constexpr int window_probe_timer = 4;
    end = {.established = !opening,
           .inode = socket.idiag_inode,
           .closing = !opening && socket.idiag_state != established && socket.idiag_state != close_wait,
           .received = details.tcpi_bytes_received,
           .unread = socket.idiag_rqueue,
           .unacknowledged = socket.idiag_wqueue,
           .unsent = details.tcpi_notsent_bytes,
           .sent = details.tcpi_bytes_sent - details.tcpi_bytes_retrans,
           .peer_has_closed = socket.idiag_state == close_wait,
           .stalled = socket.idiag_timer == window_probe_timer && details.tcpi_snd_wnd == 0};
  });
  return end;
}

std::optional<std::uint64_t> SockDiag::receiver_at(const sockaddr_storage& address, bool udp) {
  std::optional<std::uint64_t> inode;
  const auto client = loopback(address.ss_family, 0);
  // For UDP the kernel takes the two addresses the other way round.
  find_inet(udp ? IPPROTO_UDP : IPPROTO_TCP, udp ? client : address, udp ? address : client,
            [&](const nlmsghdr& message) { inode = body_of<inet_diag_msg>(message).idiag_inode; });
  return inode;
}

std::optional<Listener> SockDiag::loopback_listener(std::uint16_t port, bool udp) {
  for (const int family : {AF_INET, AF_INET6}) {
    if (const auto inode = receiver_at(loopback(family, port), udp)) {
      return Listener{{family == AF_INET ? "127.0.0.1" : "::1", port}, *inode};
    }
  }
  return std::nullopt;
}

TcpSockets SockDiag::tcp_sockets(bool listeners) {
  TcpSockets sockets;
  constexpr unsigned connected = (1U << 12) - 1 - (1U << listening) - (1U << time_wait) - (1U << closed);
  for (const int family : {AF_INET, AF_INET6}) {
    const inet_diag_req_v2 request{.sdiag_family = static_cast<__u8>(family),
                                   .sdiag_protocol = IPPROTO_TCP,
                                   .idiag_states = listeners ? 1U << listening : connected};
    ask(request, true, [&](const nlmsghdr& message) {
      const auto& socket = body_of<inet_diag_msg>(message);
      sockets[socket.idiag_inode] = {take_address(family, socket.id.idiag_sport, socket.id.idiag_src),
                                     take_address(family, socket.id.idiag_dport, socket.id.idiag_dst)};
    });
  }
  return sockets;
}

std::optional<Listener> SockDiag::unix_listener(const std::string& path) {
  struct stat file{};
  const bool is_abstract = path.starts_with('\0');
  if (!is_abstract && ::stat(path.c_str(), &file) != 0) return std::nullopt;
  std::optional<Listener> found;
  const unix_diag_req request{.sdiag_family = AF_UNIX,
                              .udiag_states = 1 << listening,
                              .udiag_show = UDIAG_SHOW_NAME | UDIAG_SHOW_VFS};
  ask(request, true, [&](const nlmsghdr& message) {
    const std::string_view name = attribute<unix_diag_msg>(message, UNIX_DIAG_NAME);
    const auto bound = as_struct<unix_diag_vfs>(attribute<unix_diag_msg>(message, UNIX_DIAG_VFS));
    // The name may be relative, and an overlay file system shows other inodes than it uses.
    const bool is_file =
        name.substr(0, name.find('\0')) == path || bound.udiag_vfs_ino == static_cast<__u32>(file.st_ino);
    if (is_abstract ? name == path : is_file) {
      found = {{path}, body_of<unix_diag_msg>(message).udiag_ino};
    }
  });
  return found;
}

std::optional<UnixEnd> SockDiag::unix_end(std::uint64_t inode) {
  const unix_diag_req request{.sdiag_family = AF_UNIX,
                              .udiag_ino = static_cast<__u32>(inode),
                              .udiag_show = UDIAG_SHOW_PEER,
                              .udiag_cookie{INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}};
  std::optional<UnixEnd> end;
  ask(request, false, [&](const nlmsghdr& message) {
    const auto& socket = body_of<unix_diag_msg>(message);
    const auto peer = as_struct<__u32>(attribute<unix_diag_msg>(message, UNIX_DIAG_PEER));
    const bool is_shut = as_struct<__u8>(attribute<unix_diag_msg>(message, UNIX_DIAG_SHUTDOWN)) != 0;
    end = {peer,
           peer == 0 && !is_shut && socket.udiag_state == established && socket.udiag_type != SOCK_DGRAM};
  });
  return end;
}

}  // namespace wireprobe
