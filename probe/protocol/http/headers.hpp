#pragma once

#include <optional>

#include "probe/protocol/reader.hpp"

namespace wireprobe {

/// Lines of `Name: value`, with the blank line that ends them. Their keys are `prefix` and the name in lower
/// case. The caller numbers duplicates. With `may_be_cut_short`, the bytes may end before the blank line.
std::optional<Node> read_headers(const Reader& reader, std::size_t from, std::string_view prefix,
                                 bool may_be_cut_short = false);

/// Whether the blank line is there.
inline bool are_whole(const Node& headers) { return !headers.gaps.empty(); }

/// The first header of this name, in lower case; or null.
const Node* find_header(const Node& headers, std::string_view name);

/// Its value in lower case, or nothing.
Bytes header_text(const Node& headers, std::string_view name);

/// The body at `begin` that Content-Length announces. It may end beyond the bytes. If it does not, the header
/// becomes a length of the message.
std::optional<Span> counted_body(const Reader& reader, Node& headers, std::size_t begin, Message& message);

}  // namespace wireprobe
