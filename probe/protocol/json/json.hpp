#pragma once

#include "probe/protocol/dissector.hpp"

namespace wireprobe {

extern const Registration json_protocol;

}  // namespace wireprobe
