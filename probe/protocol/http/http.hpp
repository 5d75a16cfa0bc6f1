#pragma once

#include "probe/protocol/dissector.hpp"

namespace wireprobe {

extern const Registration http_protocol;

}  // namespace wireprobe
