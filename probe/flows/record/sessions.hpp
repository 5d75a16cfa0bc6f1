#pragma once

#include <span>
#include <string>
#include <vector>

#include "probe/flows/record/traffic.hpp"
#include "probe/model/probe.hpp"

namespace wireprobe {

/// Connections that overlapped in time, as the steps that do again what the client did.
struct Session {
  struct Exchange {
    std::size_t conn = 0;
    Bytes requests;  ///< All of them, masked.
    Bytes replies;   ///< All of them, as they came.
  };

  std::vector<Exchange> exchanges;
  std::vector<Step> steps;  ///< Each `conn` is an Exchange::conn, in digits.
  std::string topic;        ///< A few words of the first request: "get-index-html".
};

/// All that the client sent on each connection.
std::vector<Bytes> requests_by_connection(const Traffic& traffic);

/// `mask` puts names in place of the proxy's port and the secrets; no value of it is longer than `reach`.
/// Connections on which nothing was said are left out.
std::vector<Session> to_sessions(const Traffic& traffic, const Mask& mask, std::size_t reach,
                                 const Settings& settings);

/// One probe that plays the sessions in turn. It has no name yet.
Probe to_probe(std::span<const Session> sessions, const Settings& settings);

/// The name in that probe of the `index`th of its `count` connections.
std::string connection_name(std::size_t index, std::size_t count);

}  // namespace wireprobe
