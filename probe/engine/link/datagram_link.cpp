#include <asio/ip/udp.hpp>

#include "probe/engine/link/link.hpp"

namespace wireprobe {
namespace {

using Udp = asio::ip::udp;

/// Each read and each write is one datagram.
class DatagramLink : public Link {
 public:
  DatagramLink(Reactor& reactor, const Address& address) : socket_(reactor.context()) {
    socket_.connect({asio::ip::make_address(address.host), address.port});
    socket_.non_blocking(true);
    // What does not fit is dropped without a trace, so ask for all that the system allows.
    socket_.set_option(Udp::socket::receive_buffer_size{64 << 20});
  }

  void watch(bool reading, bool writing) override {
    if (reading) readable_.watch(socket_, Udp::socket::wait_read);
    if (writing) writable_.watch(socket_, Udp::socket::wait_write);
  }
  bool take_readable() override { return readable_.take(); }
  bool take_writable() override { return writable_.take(); }

  Input read(std::span<char> buffer) override {
    asio::error_code error;
    const std::size_t count = socket_.receive(asio::buffer(buffer.data(), buffer.size()), 0, error);
    if (error == asio::error::would_block) return {};
    if (error) return {.end = Ending::refused};
    return {.bytes = std::string_view{buffer.data(), count}};
  }

  std::optional<std::size_t> write(std::string_view bytes) override {
    asio::error_code error;
    const std::size_t count = socket_.send(asio::buffer(bytes), 0, error);
    if (error && error != asio::error::would_block) return std::nullopt;
    return count;
  }

  void shutdown() override {}
  void close(bool /*reset*/) override { socket_.close(); }
  FarEnd far_end(SockDiag& /*diag*/) override { return {}; }

 private:
  Udp::socket socket_;
  Readiness readable_;
  Readiness writable_;
};

}  // namespace

std::unique_ptr<Link> make_datagram_link(Reactor& reactor, const Address& address) {
  return std::make_unique<DatagramLink>(reactor, address);
}

}  // namespace wireprobe
