#pragma once

#include <string>
#include <vector>

#include "probe/model/basics.hpp"

namespace wireprobe {

/// One thing that the proxy passed on.
struct TrafficEvent {
  enum class Type { open, request, reply, client_fin, client_reset, server_end };

  Type type = Type::open;
  std::size_t conn = 0;  ///< From 0, in the order of opening.
  Duration time{};       ///< Since the proxy started.
  Bytes bytes;           ///< Of a request or a reply, as one read gave them.
};

struct Traffic {
  std::vector<TrafficEvent> events;
  std::size_t connections = 0;
  bool datagrams = false;
  std::string refusal;  ///< Why the target took no connection, the first time that happened.
};

}  // namespace wireprobe
