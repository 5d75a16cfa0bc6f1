#pragma once

#include <vector>

#include "probe/protocol/reply.hpp"

namespace wireprobe {

/// The bytes if they are few; else their start, their size and their hash. So it is equal just if they are.
Bytes brief(std::string_view bytes);

/// A leaf's text with its escapes decoded and what is ignored blanked.
Bytes decoded(const Node& leaf);

/// Equal for all spellings of a leaf's value. It is brief.
Bytes value_key(const Node& leaf);

/// Equal for all spellings of a number; for a fraction, of a double. Empty if the text is no number.
Bytes number_key(std::string_view text);

/// Equal for nodes that differ only in spelling, in style or in what a preset hides.
std::size_t value_hash(const Node& node);

/// Cuts text into words and what lies between them, in turn, starting and ending with a word, which may be
/// empty. A date with its time is one word.
std::vector<Span> cut_into_words(std::string_view text);

bool is_timestamp(std::string_view word);

}  // namespace wireprobe
