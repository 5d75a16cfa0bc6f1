#pragma once

#include "probe/protocol/http/framing.hpp"

namespace wireprobe {

/// What the headers say of a body.
struct BodyFormat {
  Bytes type;    ///< Content-Type, as written.
  Bytes coding;  ///< Content-Encoding.
  bool is_error = false;

  bool is(std::string_view media_type) const;
  bool is_event_stream() const { return is("text/event-stream"); }
};

BodyFormat format_of(const Node& headers);

/// Adds to the root of a message: the nodes of its framing, `body`, and `compressed body` if it is
/// compressed.
void add_body(const Reader& reader, BodyFraming framing, const BodyFormat& format, Message& message);

/// All of the reader's bytes, as JSON, events, a form, parts, text or opaque bytes.
Node read_content(const Reader& content, const BodyFormat& format, Message& message);

}  // namespace wireprobe
