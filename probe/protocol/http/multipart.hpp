#pragma once

#include <optional>

#include "probe/protocol/reader.hpp"

namespace wireprobe {

/// All of the reader's bytes as the parts that a Content-Type's boundary divides. A part is named by its form
/// field, as `.avatar`, or else by its place, as `[0]`. It holds its content and its headers.
std::optional<Node> read_multipart(const Reader& content, std::string_view content_type, Message& message);

}  // namespace wireprobe
