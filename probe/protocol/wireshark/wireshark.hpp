#pragma once

#include "probe/protocol/dissector.hpp"

namespace wireprobe {

extern const Registration wireshark_protocol;

}  // namespace wireprobe
