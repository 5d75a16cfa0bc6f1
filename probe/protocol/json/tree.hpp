#pragma once

#include <optional>

#include "probe/protocol/reader.hpp"

namespace wireprobe {

struct JsonReading {
  bool takes_scalars = false;  ///< A lone number or string counts, which is otherwise more likely text.
  bool known_to_fail = false;  ///< As the body of an HTTP error is: its members are codes and wording.
};

/// The JSON value at `from`, with the blanks and the line end around it.
std::optional<Message> read_json(const Reader& reader, std::size_t from, JsonReading how = {});

/// The node for a span of another message that is all one object or array. A failure in the JSON becomes
/// that message's.
std::optional<Node> read_inner_json(const Reader& reader, Span span, Message& outer,
                                    bool known_to_fail = false);

}  // namespace wireprobe
