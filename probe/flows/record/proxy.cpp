#include "probe/flows/record/proxy.hpp"

#include <algorithm>
#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <asio/ip/udp.hpp>
#include <list>
#include <utility>

#include "probe/engine/link/link.hpp"

namespace wireprobe::recorder {
namespace {

using namespace std::chrono_literals;
using Tcp = asio::ip::tcp;
using Udp = asio::ip::udp;
using Type = TrafficEvent::Type;

constexpr std::size_t most_bytes = std::size_t{256} << 20;
constexpr auto longest_pump = 10ms;
constexpr auto longest_connect = 10s;

/// What both kinds of proxy share: the way to the server, and the log.
class LoggingProxy : public Proxy {
 public:
  LoggingProxy(const Server& server, const Endpoint& endpoint, Traffic& traffic)
      : server_(server), address_(endpoint.address), traffic_(traffic) {}

 protected:
  /// Empty if the server takes no connection.
  std::unique_ptr<Link> connect() {
    try {
      std::unique_ptr<Link> link = make_link();
      const Instant deadline = Clock::now() + longest_connect;
      while (!link->open()) {
        if (Clock::now() >= deadline) throw Error("it did not accept in time");
        reactor_.run(deadline);
      }
      return link;
    } catch (const Error& error) {
      if (traffic_.refusal.empty()) traffic_.refusal = error.what();
      return nullptr;
    }
  }

  std::size_t log_open() {
    log(Type::open, traffic_.connections);
    return traffic_.connections++;
  }

  void log(Type type, std::size_t conn, std::string_view bytes = {}) {
    logged_ += sizeof(TrafficEvent) + bytes.size();
    if (logged_ > most_bytes) throw Error("the traffic is over the limit of 256 MiB; record less at a time");
    traffic_.events.push_back(
        {type, conn, std::chrono::duration_cast<Duration>(Clock::now() - started_), Bytes{bytes}});
  }

  Reactor reactor_;
  std::vector<char> buffer_ = std::vector<char>(65536);

 private:
  std::unique_ptr<Link> make_link() {
    if (server_.transport == Transport::udp) return make_datagram_link(reactor_, address_);
    if (server_.transport != Transport::tls) return make_socket_link(reactor_, {address_});
    return make_tls_link(reactor_, {address_}, server_);
  }

  const Server& server_;
  Address address_;
  Traffic& traffic_;
  Instant started_ = Clock::now();
  std::size_t logged_ = 0;
};

class StreamProxy : public LoggingProxy {
 public:
  StreamProxy(const Server& server, const Endpoint& endpoint, Traffic& traffic, std::uint16_t port)
      : LoggingProxy(server, endpoint, traffic),
        acceptor_(reactor_.context(), {asio::ip::address_v4::loopback(), port}) {}

  std::uint16_t port() const override { return acceptor_.local_endpoint().port(); }
  bool has_connections() const override { return !relays_.empty(); }

  void pump() override {
    caller_.watch(acceptor_, Tcp::acceptor::wait_read);
    for (Relay& relay : relays_) watch(relay);
    reactor_.run(Clock::now() + longest_pump);
    // Requests go in the order in which the kernel saw them come.
    for (Relay* relay : std::exchange(asking_, {})) read_requests(*relay);
    for (Relay& relay : relays_) serve(relay);
    relays_.remove_if(
        [](const Relay& relay) { return relay.client_done && relay.server_done && !relay.listening; });
    // Last, so that a client which closes and calls again is seen to do so in that order.
    if (caller_.take()) accept();
  }

 private:
  struct Relay {
    Tcp::socket client;
    std::unique_ptr<Link> server;
    std::size_t conn = 0;
    Bytes to_server;  ///< While bytes wait here, no more are read in that direction.
    Bytes to_client;
    Readiness client_writable;
    bool listening = false;  ///< A handler that points to this relay is pending.
    bool client_done = false;
    bool server_done = false;
  };

  void accept() {
    Tcp::socket client = acceptor_.accept();
    client.non_blocking(true);
    client.set_option(Tcp::no_delay{true});
    if (std::unique_ptr<Link> server = connect()) {
      relays_.push_back({.client = std::move(client), .server = std::move(server), .conn = log_open()});
    }
  }

  void watch(Relay& relay) {
    if (!relay.client_done && relay.to_server.empty() && !std::exchange(relay.listening, true)) {
      relay.client.async_wait(Tcp::socket::wait_read, [this, &relay](const asio::error_code& /*error*/) {
        asking_.push_back(&relay);
      });
    }
    if (!relay.client.is_open()) return;
    if (!relay.to_client.empty()) relay.client_writable.watch(relay.client, Tcp::socket::wait_write);
    relay.server->watch(!relay.server_done && relay.to_client.empty(), !relay.to_server.empty());
  }

  void read_requests(Relay& relay) {
    relay.listening = false;
    // A second read finds the end that follows a last request.
    for (int reads = 0; reads < 2 && !relay.client_done && relay.to_server.empty(); ++reads) {
      asio::error_code error;
      const std::size_t count = relay.client.read_some(asio::buffer(buffer_), error);
      if (error == asio::error::would_block) return;
      if (error == asio::error::eof) {
        log(Type::client_fin, relay.conn);
        relay.client_done = true;
        relay.server->shutdown();
      } else if (error) {
        abort(relay, Type::client_reset);
      } else {
        log(Type::request, relay.conn, relay.to_server.assign(buffer_.data(), count));
        write_request(relay);
      }
    }
  }

  static void write_request(Relay& relay) {
    relay.to_server.erase(0, relay.server->write(relay.to_server).value_or(relay.to_server.size()));
  }

  void serve(Relay& relay) {
    if (!relay.client.is_open()) return;
    if (!relay.to_server.empty() && relay.server->take_writable()) write_request(relay);
    if (!relay.to_client.empty()) {
      if (relay.client_writable.take()) write_reply(relay);
    } else if (!relay.server_done && relay.server->take_readable()) {
      read_reply(relay);
    }
  }

  void read_reply(Relay& relay) {
    const Link::Input input = relay.server->read(buffer_);
    if (input.bytes) {
      log(Type::reply, relay.conn, relay.to_client.assign(*input.bytes));
      write_reply(relay);
    } else if (input.end == Ending::reset) {
      abort(relay, Type::server_end);
    } else if (input.end) {
      log(Type::server_end, relay.conn);
      relay.server_done = true;
      asio::error_code already_gone;
      relay.client.shutdown(Tcp::socket::shutdown_send,
                            already_gone);  // NOLINT(bugprone-unused-return-value)
    }
  }

  void write_reply(Relay& relay) {
    asio::error_code error;
    relay.to_client.erase(0, relay.client.write_some(asio::buffer(relay.to_client), error));
    if (error && error != asio::error::would_block) abort(relay, Type::client_reset);
  }

  /// Passes a reset on.
  void abort(Relay& relay, Type cause) {
    if (cause == Type::server_end || !relay.client_done) log(cause, relay.conn);
    relay.client_done = relay.server_done = true;
    relay.server->close(true);
    relay.client.set_option(Tcp::socket::linger{true, 0});
    relay.client.close();
  }

  Tcp::acceptor acceptor_;
  Readiness caller_;
  std::list<Relay> relays_;
  std::vector<Relay*> asking_;
};

/// Each address that sends counts as a connection.
class DatagramProxy : public LoggingProxy {
 public:
  DatagramProxy(const Server& server, const Endpoint& endpoint, Traffic& traffic, std::uint16_t port)
      : LoggingProxy(server, endpoint, traffic),
        socket_(reactor_.context(), {asio::ip::address_v4::loopback(), port}) {
    socket_.non_blocking(true);
  }

  std::uint16_t port() const override { return socket_.local_endpoint().port(); }
  bool has_connections() const override { return !relays_.empty(); }

  void pump() override {
    readable_.watch(socket_, Udp::socket::wait_read);
    for (auto& [client, relay] : relays_) relay.server->watch(true, false);
    reactor_.run(Clock::now() + longest_pump);
    for (auto& [client, relay] : relays_) {
      const Link::Input input = relay.server->take_readable() ? relay.server->read(buffer_) : Link::Input{};
      if (!input.bytes) continue;
      log(Type::reply, relay.conn, *input.bytes);
      asio::error_code dropped;
      socket_.send_to(asio::buffer(*input.bytes), client, 0, dropped);
    }
    if (readable_.take()) read_request();
  }

 private:
  struct Relay {
    std::unique_ptr<Link> server;
    std::size_t conn = 0;
  };

  void read_request() {
    Udp::endpoint client;
    asio::error_code error;
    const std::string_view bytes{buffer_.data(),
                                 socket_.receive_from(asio::buffer(buffer_), client, 0, error)};
    if (error) return;
    if (!relays_.contains(client)) {
      std::unique_ptr<Link> server = connect();
      if (!server) return;
      relays_[client] = {std::move(server), log_open()};
    }
    const Relay& relay = relays_[client];
    log(Type::request, relay.conn, bytes);
    relay.server->write(bytes);
  }

  Udp::socket socket_;
  Readiness readable_;
  std::map<Udp::endpoint, Relay> relays_;
};

}  // namespace

std::unique_ptr<Proxy> make_proxy(const Server& server, const Endpoint& endpoint, Traffic& traffic,
                                  std::uint16_t port) {
  try {
    if (server.transport == Transport::udp)
      return std::make_unique<DatagramProxy>(server, endpoint, traffic, port);
    return std::make_unique<StreamProxy>(server, endpoint, traffic, port);
  } catch (const std::system_error& error) {
    throw Error("cannot listen on port " + std::to_string(port) + ": " + error.code().message());
  }
}

}  // namespace wireprobe::recorder
