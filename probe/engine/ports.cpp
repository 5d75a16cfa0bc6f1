#include "probe/engine/ports.hpp"

#include <fmt/format.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <bit>
#include <random>

namespace wireprobe {
namespace {

template <typename SocketAddress>
bool binds(const Fd& socket, const SocketAddress& address) {
  return ::bind(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

Fd open_socket(int family, int type) {
  Fd socket{::socket(family, type | SOCK_CLOEXEC, 0)};
  if (!socket) fail_to("open a socket");
  return socket;
}

/// Captures name the port wherever its number shows, so it must not be one that replies often hold.
bool is_common_number(unsigned number) {
  return number % 10 == 0 || number % 1111 == 0 || number == 12345 || std::has_single_bit(number) ||
         std::has_single_bit(number - 1) || std::has_single_bit(number + 1);
}

}  // namespace

PortLease::PortLease(std::uint16_t port) : port_(port), lock_(open_socket(AF_UNIX, SOCK_DGRAM)) {
  // An abstract name belongs to the network namespace, as the port does, and goes with its process.
  sockaddr_un name{.sun_family = AF_UNIX};
  fmt::format_to(name.sun_path + 1, "wireprobe-port-{}", port);
  if (!binds(lock_, name)) lock_ = {};
}

PortLease PortLease::any() {
  std::random_device random;
  for (int tries = 0; tries < 10'000; ++tries) {
    const auto port = std::uniform_int_distribution<std::uint16_t>{10'000, 32'767}(random);
    if (is_common_number(port)) continue;
    if (PortLease lease{port}; lease.lock_ && is_unused(port)) return lease;
  }
  throw Error("cannot find a free port between 10000 and 32767");
}

PortLease PortLease::exactly(std::uint16_t port) {
  PortLease lease{port};
  if (!lease.lock_) throw Error(fmt::format("port {} is in use by another wireprobe", port));
  return lease;
}

bool is_unused(std::uint16_t port) {
  const sockaddr_in anywhere{.sin_family = AF_INET, .sin_port = htons(port)};
  return binds(open_socket(AF_INET, SOCK_STREAM), anywhere) &&
         binds(open_socket(AF_INET, SOCK_DGRAM), anywhere);
}

}  // namespace wireprobe
