#pragma once

#include <string>
#include <vector>

#include "probe/model/server.hpp"
#include "probe/protocol/binary/logins.hpp"
#include "probe/protocol/wireshark/read_pcap.hpp"

namespace wireprobe::recorder {

/// One thing that passed between the client and the server. Connections count from 0.
using TrafficEvent = Sniffed::Event;

struct Traffic {
  std::vector<TrafficEvent> events;
  std::size_t connections = 0;
  Transport transport = Transport::tcp;
  std::string port;          ///< The one that the client connected to, if it is worth replacing by `${PORT}`.
  bool is_imported = false;  ///< It is from a file, so some other server answered.
  std::string refusal;       ///< Why the target took no connection, the first time that happened.
};

/// All that the client sent on each connection.
std::vector<Bytes> requests_by_connection(const Traffic& traffic);

/// Changes what the client sent. `changes[conn]` are in order, with offsets into all of its requests.
void replace_requests(Traffic& traffic, const std::vector<std::vector<Replacement>>& changes);

/// Where a connection's life means nothing, as with HTTP and UDP, makes it start with its first request and
/// end with its last reply, so that an idle one does not tie unrelated requests into one session. A long run
/// of requests that stand alone is cut apart: the connection ends and opens again between them.
void trim_connections(Traffic& traffic);

}  // namespace wireprobe::recorder
