#pragma once

#include <string_view>
#include <vector>

#include "probe/model/basics.hpp"

namespace wireprobe {

/// The whole bytes that `text` alone decides inside a Huffman-coded HTTP/2 header, for each of the eight
/// places in a byte at which it may start.
std::vector<Bytes> hpack_cores(std::string_view text);

}  // namespace wireprobe
