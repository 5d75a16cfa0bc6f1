#pragma once

#include "probe/protocol/dissector.hpp"

namespace wireprobe {

extern const Registration websocket_protocol;

}  // namespace wireprobe
