#pragma once

#include <cstdint>
#include <memory>

#include "probe/engine/engine.hpp"
#include "probe/flows/record/traffic.hpp"

namespace wireprobe::recorder {

/// Listens on 127.0.0.1 and passes everything on to a server. Clients speak plain TCP to it, or UDP if
/// the server does.
class Proxy {
 public:
  virtual ~Proxy() = default;

  virtual std::uint16_t port() const = 0;
  /// Passes on what is ready, first waiting a moment if nothing is. Throws Error and Interrupted.
  virtual void pump() = 0;
  /// Whether the server may still answer somebody.
  virtual bool has_connections() const = 0;
};

/// The proxy appends to `traffic`, which must outlive it. Port 0 is any free one. Throws Error.
std::unique_ptr<Proxy> make_proxy(const Server& server, const Endpoint& endpoint, Traffic& traffic,
                                  std::uint16_t port);

}  // namespace wireprobe::recorder
