#pragma once

#include "probe/protocol/field_names.hpp"

// Each of these gives all the bytes of the dissection that the message is in, with one change, and with every
// length, count and coding around that change repaired. A length that was wrong stays as it is, and so does
// one that is itself changed. `widths` says how long the names in the bytes are on the wire.

namespace wireprobe {

/// Puts bytes in place of any span of one of the message's sources.
Bytes rewrite(const Message& message, const Source& source, Span span, std::string_view bytes,
              const Widths& widths = {});

/// Puts bytes, as they are, in place of a field's value. encoded() in values.hpp quotes them first.
Bytes rewrite(const FoundField& field, std::string_view bytes, const Widths& widths = {});

/// Cuts a field out, with its name and its separator.
Bytes remove_field(const FoundField& field, const Widths& widths = {});

/// Adds a child to a node, before its child number `index` or after the last. `extent` is written as the
/// extents of the other children are: `"id":1`, `Vary: *\r\n`, `$1\r\nk\r\n`.
Bytes insert_field(const Message& message, const Node& parent, std::size_t index, std::string_view extent,
                   const Widths& widths = {});

}  // namespace wireprobe
