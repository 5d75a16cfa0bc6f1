#include <openssl/err.h>

#include "probe/engine/link/socket_link.hpp"
#include "probe/engine/link/tls_session.hpp"

namespace wireprobe {
namespace {

std::string_view alert_name(int alert) {
  // OpenSSL 3.0 has no name for these two of TLS 1.3.
  if (alert == TLS13_AD_CERTIFICATE_REQUIRED) return "certificate required";
  if (alert == TLS13_AD_MISSING_EXTENSION) return "missing extension";
  return SSL_alert_desc_string_long(alert);
}

/// OpenSSL works on the socket itself. Asio's stream cannot half-close, and it would hold bytes that the
/// kernel has not seen.
class TlsLink : public SocketLink {
 public:
  TlsLink(SocketLink plain, const Server& server)
      : SocketLink(std::move(plain)), tls_(make_tls_session(server)) {}

  /// Starts the handshake on a socket that is open. Reading takes it further.
  void greet() {
    SSL_set_fd(tls_.get(), handle());
    attempt([&] { return SSL_do_handshake(tls_.get()); });
  }

  std::unique_ptr<Link> start_tls(const Server& /*server*/) override {
    throw Error("`starttls` came on a connection that speaks TLS already");
  }

  bool open() override {
    if (!SocketLink::open()) return false;
    if (SSL_get_fd(tls_.get()) < 0) SSL_set_fd(tls_.get(), handle());
    take_readable();
    take_writable();
    const int outcome = attempt([&] { return SSL_connect(tls_.get()); });
    if (outcome == SSL_ERROR_NONE) return true;
    if (!would_block(outcome)) throw Error(handshake_failure());
    watch(outcome == SSL_ERROR_WANT_READ, outcome == SSL_ERROR_WANT_WRITE);
    return false;
  }

  Input read(std::span<char> buffer) override {
    std::size_t count = 0;
    const int outcome =
        attempt([&] { return SSL_read_ex(tls_.get(), buffer.data(), buffer.size(), &count); });
    acknowledge();
    if (would_block(outcome)) return {};
    if (outcome == SSL_ERROR_NONE) return {.bytes = std::string_view{buffer.data(), count}};
    // Whether a reset follows an alert depends on how soon we wrote.
    if (const int alert = ERR_GET_REASON(ERR_peek_error()) - SSL_AD_REASON_OFFSET; alert > 0 && alert < 256) {
      return {.end = Ending::fin, .alert = alert_name(alert)};
    }
    if (failed_verification()) throw Error(handshake_failure());
    return {.end = outcome == SSL_ERROR_ZERO_RETURN ? Ending::fin : ending_or(Ending::truncated)};
  }

  std::optional<std::size_t> write(std::string_view bytes) override {
    std::size_t count = 0;
    const int outcome = attempt([&] { return SSL_write_ex(tls_.get(), bytes.data(), bytes.size(), &count); });
    if (outcome != SSL_ERROR_NONE && !would_block(outcome)) return std::nullopt;
    return count;
  }

  void shutdown() override {
    send_close_notify();
    SocketLink::shutdown();
  }

  void close(bool reset) override {
    if (!reset) send_close_notify();
    SocketLink::close(reset);
  }

 private:
  static bool would_block(int outcome) {
    return outcome == SSL_ERROR_WANT_READ || outcome == SSL_ERROR_WANT_WRITE;
  }

  template <typename Call>
  int attempt(Call call) {
    ERR_clear_error();
    errno = 0;
    const int result = call();
    note_error(errno);
    return SSL_get_error(tls_.get(), result);
  }

  void send_close_notify() {
    if ((SSL_get_shutdown(tls_.get()) & SSL_SENT_SHUTDOWN) == 0)
      attempt([&] { return SSL_shutdown(tls_.get()); });
  }

  bool failed_verification() const {
    return SSL_get_verify_mode(tls_.get()) != SSL_VERIFY_NONE &&
           SSL_get_verify_result(tls_.get()) != X509_V_OK;
  }

  std::string handshake_failure() const {
    if (failed_verification()) {
      return std::string{"its TLS certificate failed verification: "} +
             X509_verify_cert_error_string(SSL_get_verify_result(tls_.get())) +
             " (trust it with SSL_CERT_FILE, or set verify: false)";
    }
    const char* reason = ERR_reason_error_string(ERR_get_error());
    return std::string{"the TLS handshake failed: "} + (reason != nullptr ? reason : "it hung up");
  }

  std::uint64_t bytes_sent() const override {
    return SocketLink::bytes_sent() + BIO_number_written(SSL_get_wbio(tls_.get()));
  }

  TlsSession tls_;
};

}  // namespace

std::unique_ptr<Link> SocketLink::start_tls(const Server& server) {
  auto link = std::make_unique<TlsLink>(std::move(*this), server);
  link->greet();
  return link;
}

std::unique_ptr<Link> make_tls_link(Reactor& reactor, std::vector<Address> addresses, const Server& server) {
  return std::make_unique<TlsLink>(SocketLink{reactor, std::move(addresses)}, server);
}

}  // namespace wireprobe
