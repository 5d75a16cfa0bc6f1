#include <linux/sock_diag.h>

#include <array>
#include <asio/ip/udp.hpp>

#include "probe/engine/link/link.hpp"

namespace wireprobe {
namespace {

using Udp = asio::ip::udp;

constexpr int wanted_buffer = 256 << 20;

/// Each read and each write is one datagram. The socket is not connected, since a reply may come from
/// another port, as in TFTP.
class DatagramLink : public Link {
 public:
  DatagramLink(Reactor& reactor, const Address& address)
      : server_(asio::ip::make_address(address.host), address.port),
        socket_(reactor.context(), server_.protocol()) {
    socket_.non_blocking(true);
    if (server_.address().is_loopback()) socket_.bind({server_.address(), 0});
    // Without this, only a connected socket learns that nothing listens.
    server_.address().is_v4() ? set(IPPROTO_IP, IP_RECVERR, 1) : set(IPPROTO_IPV6, IPV6_RECVERR, 1);
    set(SOL_SOCKET, SO_RCVBUF, wanted_buffer);
    set(SOL_SOCKET, SO_RCVBUFFORCE, wanted_buffer);  // Lets root pass net.core.rmem_max.
  }

  void watch(bool reading, bool writing) override {
    if (reading) readable_.watch(socket_, Udp::socket::wait_read);
    if (writing) writable_.watch(socket_, Udp::socket::wait_write);
  }
  bool take_readable() override { return readable_.take(); }
  bool take_writable() override { return writable_.take(); }

  Input read(std::span<char> buffer) override {
    asio::error_code error;
    Udp::endpoint sender;
    const std::size_t count =
        socket_.receive_from(asio::buffer(buffer.data(), buffer.size()), sender, 0, error);
    if (error == asio::error::would_block) return {};
    if (error) return {.end = Ending::refused};
    require_none_dropped();
    if (sender.address() != server_.address() && !sender.address().is_loopback()) return {};
    return {.bytes = std::string_view{buffer.data(), count},
            .remark = sender.port() == server_.port() ? "" : "from another port"};
  }

  std::optional<std::size_t> write(std::string_view bytes) override {
    asio::error_code error;
    const std::size_t count = socket_.send_to(asio::buffer(bytes), server_, 0, error);
    if (error && error != asio::error::would_block) return std::nullopt;
    return count;
  }

  void shutdown() override {}
  void close(bool /*reset*/) override { socket_.close(); }
  FarEnd far_end(SockDiag& /*diag*/) override { return {}; }

 private:
  void set(int level, int option, int value) {
    ::setsockopt(socket_.native_handle(), level, option, &value, sizeof value);
  }

  void require_none_dropped() {
    std::array<std::uint32_t, SK_MEMINFO_VARS> memory{};
    socklen_t size = sizeof memory;
    ::getsockopt(socket_.native_handle(), SOL_SOCKET, SO_MEMINFO, memory.data(), &size);
    if (memory[SK_MEMINFO_DROPS] == 0) return;
    throw Error(
        "it sent datagrams faster than they could be read, and the kernel dropped some; raise the sysctl "
        "net.core.rmem_max");
  }

  Udp::endpoint server_;
  Udp::socket socket_;
  Readiness readable_;
  Readiness writable_;
};

}  // namespace

std::unique_ptr<Link> make_datagram_link(Reactor& reactor, const Address& address) {
  return std::make_unique<DatagramLink>(reactor, address);
}

}  // namespace wireprobe
