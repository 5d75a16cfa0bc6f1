#include "probe/engine/link/tls_session.hpp"

#include <openssl/err.h>
#include <openssl/x509v3.h>

namespace wireprobe {
namespace {

using Context = std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)>;

Context make_context(bool verify) {
  Context context{SSL_CTX_new(TLS_client_method()), SSL_CTX_free};
  SSL_CTX_set_mode(context.get(), SSL_MODE_ENABLE_PARTIAL_WRITE);
  // An encrypted key fails, instead of asking on the terminal.
  SSL_CTX_set_default_passwd_cb(context.get(), [](char*, int, int, void*) { return 0; });
  if (verify) {
    SSL_CTX_set_default_verify_paths(context.get());
    SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER, nullptr);
  }
  return context;
}

SSL_CTX* shared_context(bool verify) {
  if (verify) {
    static const Context verifying = make_context(true);
    return verifying.get();
  }
  static const Context trusting = make_context(false);
  return trusting.get();
}

void set_name(SSL* session, const std::string& name) {
  if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(session), name.c_str()) == 1) return;
  SSL_set1_host(session, name.c_str());
  SSL_set_tlsext_host_name(session, name.c_str());
}

void offer_protocols(SSL* session, const std::vector<std::string>& protocols) {
  std::vector<unsigned char> list;
  for (const std::string& protocol : protocols) {
    list.push_back(protocol.size());
    list.insert(list.end(), protocol.begin(), protocol.end());
  }
  if (!list.empty()) SSL_set_alpn_protos(session, list.data(), list.size());
}

void use_certificate(SSL* session, const std::string& cert, const std::string& key) {
  ERR_clear_error();
  const bool has_cert = SSL_use_certificate_chain_file(session, cert.c_str()) == 1;
  if (has_cert && SSL_use_PrivateKey_file(session, key.c_str(), SSL_FILETYPE_PEM) == 1) return;
  const char* reason = ERR_reason_error_string(ERR_get_error());
  throw Error("cannot use " +
              (has_cert ? key + " as the client's key" : cert + " as the client's certificate") + ": " +
              (reason != nullptr ? reason : "it cannot be read"));
}

}  // namespace

TlsSession make_tls_session(const Server& server) {
  const TlsOptions& tls = server.tls;
  const bool has_host = server.address && server.address->port != 0;
  TlsSession session{SSL_new(shared_context(server.address && server.verify)), SSL_free};
  SSL_set_connect_state(session.get());
  set_name(session.get(), !tls.name.empty() ? tls.name : has_host ? server.address->host : "localhost");
  offer_protocols(session.get(), tls.alpn);
  if (!tls.cert.empty()) use_certificate(session.get(), tls.cert, tls.key.empty() ? tls.cert : tls.key);
  return session;
}

}  // namespace wireprobe
