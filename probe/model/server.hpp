#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "probe/model/masking.hpp"
#include "probe/model/names.hpp"
#include "probe/model/spec.hpp"

namespace wireprobe {

enum class Transport { tcp, unix_socket, udp, tls, stdio };
constexpr auto names_of(Transport /*tag*/) { return names("tcp", "unix", "udp", "tls", "stdio"); }

struct Address {
  std::string host;  ///< Without the brackets of an IPv6 literal. With `transport: unix`, a path.
  std::uint16_t port = 0;

  bool operator==(const Address&) const = default;
};

/// For `transport: tls` and for `starttls`.
struct TlsOptions {
  std::vector<std::string> alpn;
  std::string name;  ///< For SNI and the certificate check. Empty: the address's host, or "localhost".
  std::string cert;  ///< The client's, in PEM. Absolute, or empty.
  std::string key;   ///< Absolute. Empty if `cert` holds the key too.

  bool operator==(const TlsOptions&) const = default;
};

/// Has either `run` or `address`.
struct Server {
  std::string name;
  std::string folder;  ///< Absolute: where its commands run.
  std::string run;
  std::optional<Address> address;
  std::string build;
  std::string stop;
  std::optional<std::string> ready;
  Values env;
  Values files;  ///< Content by relative path inside $DIR.
  Transport transport = Transport::tcp;
  bool verify = true;
  TlsOptions tls;
  std::vector<std::string> sources;
  std::optional<Claims> claims;

  bool operator==(const Server&) const = default;
};

}  // namespace wireprobe
