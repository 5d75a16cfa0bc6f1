#include "probe/engine/process/messages.hpp"

#include <sys/socket.h>

#include <cstring>

namespace wireprobe {
namespace {

constexpr std::size_t most_fds = 3;

struct Envelope {
  Envelope(char* bytes, std::size_t size) : data{bytes, size} {}

  iovec data;
  alignas(cmsghdr) char control[CMSG_SPACE(most_fds * sizeof(int))]{};
  msghdr header{.msg_iov = &data, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};
};

}  // namespace

std::string encode(const Order& order) {
  std::string bytes(1, static_cast<char>(order.type));
  const auto add = [&](const std::string& field) {
    if (field.find('\0') != std::string::npos) throw Error("a command or its environment holds a NUL byte");
    bytes.append(field).push_back('\0');
  };
  add(order.launch.command);
  add(order.launch.folder);
  add(order.launch.stop);
  for (const auto& [name, value] : order.launch.env) {
    add(name);
    add(value);
  }
  return bytes;
}

Order decode_order(std::string_view bytes) {
  Order order{.type = static_cast<Order::Type>(bytes.front())};
  bytes.remove_prefix(1);
  const auto next = [&] {
    std::string field{bytes.substr(0, bytes.find('\0'))};
    bytes.remove_prefix(field.size() + 1);
    return field;
  };
  order.launch = {.command = next(), .folder = next(), .stop = next()};
  while (!bytes.empty()) {
    const std::string name = next();
    order.launch.env[name] = next();
  }
  return order;
}

std::pair<Fd, Fd> make_channel() {
  int ends[2];
  if (::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) fail_to("open a socket");
  return {Fd{ends[0]}, Fd{ends[1]}};
}

bool send_packet(int channel, std::string_view bytes, std::span<const int> fds) {
  Envelope envelope{const_cast<char*>(bytes.data()), bytes.size()};
  envelope.header.msg_controllen = fds.empty() ? 0 : CMSG_SPACE(fds.size_bytes());
  if (cmsghdr* rights = CMSG_FIRSTHDR(&envelope.header)) {
    *rights = {.cmsg_len = CMSG_LEN(fds.size_bytes()), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    std::memcpy(CMSG_DATA(rights), fds.data(), fds.size_bytes());
  }
  return ::sendmsg(channel, &envelope.header, MSG_NOSIGNAL) >= 0;
}

std::optional<Packet> receive_packet(int channel) {
  const ssize_t size = ::recv(channel, nullptr, 0, MSG_PEEK | MSG_TRUNC);
  if (size <= 0) return std::nullopt;
  Packet packet{.bytes = std::string(size, '\0')};
  Envelope envelope{packet.bytes.data(), packet.bytes.size()};
  if (::recvmsg(channel, &envelope.header, MSG_CMSG_CLOEXEC) != size) return std::nullopt;
  if (const cmsghdr* rights = CMSG_FIRSTHDR(&envelope.header)) {
    const std::span numbers{reinterpret_cast<const int*>(CMSG_DATA(rights)),
                            (rights->cmsg_len - CMSG_LEN(0)) / sizeof(int)};
    for (const int number : numbers) packet.fds.emplace_back(number);
  }
  return packet;
}

}  // namespace wireprobe
