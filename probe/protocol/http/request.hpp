#pragma once

#include <optional>

#include "probe/protocol/reader.hpp"

namespace wireprobe {

/// Takes any line of a word, a target and `HTTP/...`, and as much of the rest as there is. The children of
/// the root are the method, the target, the version, the headers and the body.
std::optional<Message> read_http_request(const Reader& reader, std::size_t from);

/// Of a message that read_http_request() gave; else empty.
std::string_view method_of(const Message* request);
std::string_view version_of(const Message* request);

}  // namespace wireprobe
