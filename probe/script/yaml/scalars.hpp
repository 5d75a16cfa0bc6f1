#pragma once

#include <string>
#include <string_view>

#include "probe/model/basics.hpp"
#include "probe/script/yaml/source.hpp"

/// What yaml-cpp does not tell about a scalar, read again from the source.
namespace wireprobe::yaml {

/// The offset of the value whose anchor or tag starts at `offset`.
std::size_t skip_properties(std::string_view text, std::size_t offset);

/// `null` or `~` as it was typed at `offset`. Empty if the value is absent and `offset` is what follows it.
std::string_view null_word(std::string_view text, std::size_t offset, bool is_key);

/// The offset of the mark that closes the quote at `open`, or npos if there is none where YAML allows it.
std::size_t closing_quote(const Source& source, std::size_t open);

/// The first quote between the offsets that opens a scalar and is not closed, or npos.
std::size_t find_unclosed_quote(const Source& source, std::size_t from, std::size_t to);

/// Turns each `\xHH` of a double-quoted scalar, which yaml-cpp took for a code point, into one byte.
Bytes with_raw_bytes(std::string_view typed, std::string_view decoded);

}  // namespace wireprobe::yaml
