#pragma once

#include <openssl/ssl.h>

#include <memory>

#include "probe/model/server.hpp"

namespace wireprobe {

using TlsSession = std::unique_ptr<SSL, decltype(&SSL_free)>;

/// A client, set up as the server's `tls` and `verify` say. Throws Error if its certificate cannot be used.
TlsSession make_tls_session(const Server& server);

}  // namespace wireprobe
