#pragma once

#include "probe/protocol/dissector.hpp"

namespace wireprobe {

extern const Registration text_protocol;

}  // namespace wireprobe
