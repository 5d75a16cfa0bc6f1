#pragma once

#include "probe/protocol/dissector.hpp"

namespace wireprobe {

extern const Registration resp_protocol;

}  // namespace wireprobe
