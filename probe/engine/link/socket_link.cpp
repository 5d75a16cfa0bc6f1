#include "probe/engine/link/socket_link.hpp"

#include <linux/sockios.h>
#include <sys/stat.h>

#include <algorithm>
#include <asio/ip/tcp.hpp>
#include <asio/local/stream_protocol.hpp>

namespace wireprobe {

using Generic = asio::generic::stream_protocol;

SocketLink::SocketLink(Reactor& reactor, std::vector<Address> addresses)
    : socket_(reactor.context()), untried_(std::move(addresses)) {
  connect_next();
}

void SocketLink::connect_next() {
  const Address address = untried_.front();
  untried_.erase(untried_.begin());
  const Generic::endpoint target =
      address.port == 0 ? Generic::endpoint{asio::local::stream_protocol::endpoint{address.host}}
                        : asio::ip::tcp::endpoint{asio::ip::make_address(address.host), address.port};
  std::memcpy(&remote_, target.data(), target.size());
  socket_.close();
  asio::error_code error;
  socket_.open(target.protocol(), error);
  if (error) fail_to("open a socket", error.value());
  socket_.non_blocking(true);
  if (is_tcp()) socket_.set_option(asio::ip::tcp::no_delay{true});
  socket_.set_option(Generic::socket::out_of_band_inline{true});
  connected_ = std::make_shared<std::optional<asio::error_code>>();
  socket_.async_connect(target, [result = connected_](const asio::error_code& code) { *result = code; });
  const Generic::endpoint local = socket_.local_endpoint();
  std::memcpy(&local_, local.data(), local.size());
}

bool SocketLink::open() {
  if (!*connected_) return false;
  const asio::error_code error = **connected_;
  note_error(error.value());
  if (!error || was_reset_) return true;
  if (untried_.empty()) throw Error(error.message());
  connect_next();
  return false;
}

void SocketLink::watch(bool reading, bool writing) {
  if (reading) readable_.watch(socket_, Generic::socket::wait_read);
  if (writing) writable_.watch(socket_, Generic::socket::wait_write);
}

void SocketLink::acknowledge() {
  const int on = 1;
  if (is_tcp()) ::setsockopt(handle(), IPPROTO_TCP, TCP_QUICKACK, &on, sizeof on);
}

Link::Input SocketLink::read(std::span<char> buffer) {
  asio::error_code error;
  const bool urgent = socket_.at_mark(error);  // A read stops short of an urgent byte.
  const std::size_t count = socket_.read_some(asio::buffer(buffer.data(), buffer.size()), error);
  acknowledge();
  if (error == asio::error::would_block) return {};
  if (!error)
    return {.bytes = std::string_view{buffer.data(), count}, .remark = urgent ? "with an urgent byte" : ""};
  return {.end = ending_or(error == asio::error::eof ? Ending::fin : Ending::reset)};
}

std::optional<std::size_t> SocketLink::write(std::string_view bytes) {
  asio::error_code error;
  const std::size_t count = socket_.write_some(asio::buffer(bytes), error);
  sent_ += count;
  note_error(error.value());
  if (error && error != asio::error::would_block) return std::nullopt;
  return count;
}

void SocketLink::shutdown() {
  asio::error_code already_gone;
  socket_.shutdown(Generic::socket::shutdown_send, already_gone);
  sent_fin_ = true;
}

void SocketLink::close(bool reset) {
  if (reset) socket_.set_option(Generic::socket::linger{true, 0});
  (reset ? sent_reset_ : sent_fin_) = true;
  // Asio would turn the linger option off in its destructor.
  socket_.close();
}

FarEnd SocketLink::far_end(SockDiag& diag) {
  if (!is_tcp()) {
    if (!socket_.is_open()) return {.gone = true};
    int unread = 0;
    ::ioctl(handle(), SIOCOUTQ, &unread);
    struct stat own{};
    ::fstat(handle(), &own);
    const std::uint64_t peer = diag.unix_end(own.st_ino).value_or(UnixEnd{}).peer;
    return {.accepted = peer != 0, .consumed = unread == 0, .inode = peer};
  }
  const auto end = diag.tcp_end(remote_, local_);
  if (!end) return {.gone = true};
  if (end->unacknowledged > 0 && socket_.is_open()) acknowledge();  // While paused, no read does that.
  const bool delivered =
      end->established && !sent_reset_ && end->received == bytes_sent() + (sent_fin_ ? 1 : 0);
  const auto near = !delivered && end->unread > 0 ? diag.tcp_end(local_, remote_) : std::nullopt;
  // With TCP_DEFER_ACCEPT there is nothing to accept until we send.
  return {
      .accepted = end->inode != 0 || end->closing || !end->established,
      .delivered = delivered,
      .consumed = delivered && end->unread == 0,
      .flushed = end->unacknowledged == 0,
      .stalled = end->stalled && end->inode != 0,  // The kernel gives up on a socket that has been closed.
      .refuses_more = near && near->stalled,
      .inode = end->inode};
}

std::unique_ptr<Link> make_socket_link(Reactor& reactor, std::vector<Address> addresses) {
  return std::make_unique<SocketLink>(reactor, std::move(addresses));
}

std::vector<Address> resolve(Reactor& reactor, const Address& address) {
  asio::error_code error;
  std::vector<Address> numeric;
  asio::ip::tcp::resolver resolver{reactor.context()};
  for (const auto& found : resolver.resolve(address.host, std::to_string(address.port), error)) {
    numeric.push_back({found.endpoint().address().to_string(), address.port});
  }
  if (error) throw Error("cannot find the host " + address.host + ": " + error.message());
  std::ranges::stable_partition(numeric,
                                [](const Address& one) { return one.host.find(':') == std::string::npos; });
  return numeric;
}

}  // namespace wireprobe
