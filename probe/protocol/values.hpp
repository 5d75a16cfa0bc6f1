#pragma once

#include "probe/protocol/tree.hpp"

namespace wireprobe {

/// The bytes if they are few; else their start, their size and their hash. So it is equal just if they are.
Bytes brief(std::string_view bytes);

/// A node's value: its text with escapes decoded and what is ignored blanked, or its Meaning::value.
Bytes decoded(const Node& node);

/// The reverse: how a value is written in this node's place, with quotes or escapes.
Bytes encoded(const Node& node, std::string_view value);

/// A node's value for people. It is brief.
Bytes shown_value(const Node& node);

/// Equal for two leaves just if they are written alike, ignored bytes and others' bits aside. It is brief.
Bytes spelling_key(const Node& leaf);

/// Equal for all spellings of a leaf's value. It is brief.
Bytes value_key(const Node& leaf);

/// Equal for all spellings of a number; for a fraction, of a double. Empty if the text is no number.
Bytes number_key(std::string_view text);

/// Equal for nodes that differ only in spelling, in style or in what a preset hides.
std::size_t value_hash(const Node& node);

/// Equal for two replies that are alike in a cause that lies within them: body, coding or framing.
Bytes cause_key(Node::Cause cause, const Message& message);

/// What a difference in a gap is about: "JSON spacing", "HTTP line ends".
Bytes gap_subject(const Gap& gap, const Message& message);

}  // namespace wireprobe
