#include "probe/engine/proof/sockets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

namespace wireprobe {
namespace {

bool shares_our_network(pid_t process) {
  std::error_code unknown;
  return std::filesystem::read_symlink(fmt::format("/proc/{}/ns/net", process), unknown) ==
         std::filesystem::read_symlink("/proc/self/ns/net", unknown);
}

}  // namespace

MaybeDoubt SocketCheck::settle(std::uint64_t inode) {
  trust(inode);
  return std::nullopt;
}

MaybeDoubt SocketCheck::check(pid_t process, int number, std::uint64_t inode) {
  if (is_settled(inode)) return std::nullopt;
  if (clock_ != nullptr && clock_->leads_outside(inode)) return outside_contact();
  switch (socket_kind(process, number)) {
    case SocketKind::tcp: return check_tcp(process, inode);
    case SocketKind::unix_domain: return check_unix(inode);
    // Only the clock sees where datagrams go.
    case SocketKind::udp: return clock_ != nullptr ? settle(inode) : Doubt{"it has a UDP socket"};
    case SocketKind::netlink: return settle(inode);
    case SocketKind::other: break;
  }
  return Doubt{"it has a socket of a kind that we cannot follow"};
}

MaybeDoubt SocketCheck::check_tcp(pid_t process, std::uint64_t inode) {
  for (const bool listening : {true, false}) {
    if (addresses_.contains(inode)) break;
    TcpSockets found = diag_.tcp_sockets(listening);
    if (listening && found.contains(inode)) return settle(inode);
    if (!listening) addresses_ = std::move(found);
  }
  const auto pair = addresses_.find(inode);
  const auto own =
      pair == addresses_.end() ? std::nullopt : diag_.tcp_end(pair->second.local, pair->second.remote);
  if (!own) {
    // It is not connected, or no longer.
    addresses_.erase(inode);
    return shares_our_network(process) ? MaybeDoubt{} : Doubt{"it has a network of its own"};
  }
  const auto peer = diag_.tcp_end(pair->second.remote, pair->second.local);
  // Bytes count as delivered before they are acknowledged, which can take 40 ms.
  const bool delivered = peer && !own->closing && own->unsent == 0 && own->sent <= peer->received;
  if (own->unacknowledged > 0 && !delivered) return Doubt{"one of its sockets had bytes on their way"};
  if (own->peer_has_closed) return std::nullopt;
  if (!peer) return outside_contact();
  needed_peers_.push_back({peer->inode});
  return std::nullopt;
}

MaybeDoubt SocketCheck::check_unix(std::uint64_t inode) {
  const auto end = diag_.unix_end(inode);
  if (!end || end->awaits_accept) return outside_contact();
  if (end->peer == 0) return settle(inode);
  needed_peers_.push_back({end->peer, inode});
  return std::nullopt;
}

MaybeDoubt SocketCheck::check_peers(Tree& tree) {
  for (const NeededPeer& needed : needed_peers_) {
    const auto holds = [&](const Process& process) {
      return std::ranges::any_of(process.sockets,
                                 [&](const auto& held) { return held.second == needed.peer; });
    };
    if (std::ranges::none_of(tree.processes(), holds)) return outside_contact();
    trust(needed.settles);
  }
  return std::nullopt;
}

}  // namespace wireprobe
