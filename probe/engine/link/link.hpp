#pragma once

#include <memory>
#include <span>
#include <vector>

#include "probe/engine/kernel/sock_diag.hpp"
#include "probe/engine/process/child.hpp"
#include "probe/engine/reactor.hpp"
#include "probe/model/server.hpp"
#include "probe/model/transcript.hpp"

namespace wireprobe {

/// The server's end of a link, as far as the kernel shows it.
struct FarEnd {
  bool gone = false;
  bool accepted = true;
  bool delivered = true;      ///< All that we sent has reached it, our closing included.
  bool consumed = true;       ///< And the server has read it.
  bool flushed = true;        ///< It holds back nothing that the server wrote.
  bool stalled = false;       ///< It holds bytes back only because we have no room for them.
  bool refuses_more = false;  ///< We hold bytes back only because it has no room for them.
  std::uint64_t inode = 0;
};

/// One connection over one transport. No call blocks.
class Link {
 public:
  struct Input {
    std::optional<std::string_view> bytes;  ///< Can be empty only for a datagram.
    std::optional<Ending> end;
    std::string_view remark;  ///< For Entry::remarks.
    std::string_view alert;   ///< For Entry::alert.
  };

  virtual ~Link() = default;

  /// Goes on connecting, and says whether that is done. Throws Error if it fails.
  virtual bool open() { return true; }

  /// Asks the next Reactor::run() to look at these directions.
  virtual void watch(bool reading, bool writing) = 0;
  virtual bool take_readable() = 0;
  virtual bool take_writable() = 0;

  virtual Input read(std::span<char> buffer) = 0;
  /// How many bytes it took. Empty if it will take no more.
  virtual std::optional<std::size_t> write(std::string_view bytes) = 0;
  virtual void shutdown() = 0;
  /// After this, only far_end() may be called.
  virtual void close(bool reset) = 0;

  /// The link that takes this one's place, with its handshake begun. Throws Error.
  virtual std::unique_ptr<Link> start_tls(const Server& /*server*/) {
    throw Error("`starttls` needs the transport tcp or unix");
  }

  /// Whether the server is known to have read none of what was written.
  virtual bool is_unread() { return false; }
  virtual FarEnd far_end(SockDiag& diag) = 0;
};

/// The numeric addresses of a host, IPv4 first. Throws Error.
std::vector<Address> resolve(Reactor& reactor, const Address& address);

/// Tries the addresses in turn. One with no port is the path of a Unix socket.
std::unique_ptr<Link> make_socket_link(Reactor& reactor, std::vector<Address> addresses);

std::unique_ptr<Link> make_tls_link(Reactor& reactor, std::vector<Address> addresses, const Server& server);

std::unique_ptr<Link> make_datagram_link(Reactor& reactor, const Address& address);

/// Sets the standard input and output of a command that is yet to start.
std::unique_ptr<Link> make_pipe_link(Reactor& reactor, Streams& streams);

}  // namespace wireprobe
