#pragma once

#include <asio/generic/stream_protocol.hpp>

#include "probe/engine/link/link.hpp"

namespace wireprobe {

/// TCP or a Unix socket.
class SocketLink : public Link {
 public:
  SocketLink(Reactor& reactor, std::vector<Address> addresses);

  bool open() override;
  void watch(bool reading, bool writing) override;
  bool take_readable() override { return readable_.take(); }
  bool take_writable() override { return writable_.take(); }
  Input read(std::span<char> buffer) override;
  std::optional<std::size_t> write(std::string_view bytes) override;
  void shutdown() override;
  void close(bool reset) override;
  std::unique_ptr<Link> start_tls(const Server& server) override;
  FarEnd far_end(SockDiag& diag) override;

 protected:
  /// On the wire.
  virtual std::uint64_t bytes_sent() const { return sent_; }
  int handle() { return socket_.native_handle(); }
  /// The kernel reports a reset once, to whichever call comes first, and a clean end from then on.
  void note_error(int error) { was_reset_ = was_reset_ || error == ECONNRESET; }
  Ending ending_or(Ending otherwise) const { return was_reset_ ? Ending::reset : otherwise; }
  /// A delayed ACK would keep the server's send queue from emptying.
  void acknowledge();

 private:
  void connect_next();
  bool is_tcp() const { return remote_.ss_family != AF_UNIX; }

  asio::generic::stream_protocol::socket socket_;
  std::vector<Address> untried_;
  std::shared_ptr<std::optional<asio::error_code>> connected_;
  sockaddr_storage local_{};
  sockaddr_storage remote_{};
  Readiness readable_;
  Readiness writable_;
  std::uint64_t sent_ = 0;
  bool sent_fin_ = false;
  bool sent_reset_ = false;
  bool was_reset_ = false;
};

}  // namespace wireprobe
