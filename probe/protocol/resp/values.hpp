#pragma once

#include <optional>

#include "probe/protocol/reader.hpp"

namespace wireprobe {

/// The RESP2 or RESP3 value at `from`, if it is well formed. Its node's type is RESP's: "bulk string".
std::optional<Message> read_resp_value(const Reader& reader, std::size_t from);

}  // namespace wireprobe
