#pragma once

#include <optional>

#include "probe/protocol/reader.hpp"

namespace wireprobe {

/// In bytes of no known protocol: a number of 4, 2 or 1 bytes at their start that counts all the rest.
std::optional<StatedLength> leading_length(const Reader& reader, Span span);

}  // namespace wireprobe
