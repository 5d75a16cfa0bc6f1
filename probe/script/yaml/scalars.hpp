#pragma once

#include <string>
#include <string_view>
#include <vector>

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

/// A rough look at text that yaml-cpp has not read, or could not. It takes a block scalar for YAML.
struct Survey {
  std::size_t unclosed_quote = std::string_view::npos;  ///< The first one.
  std::vector<std::size_t> open_brackets;
  std::size_t commas = 0;  ///< Inside brackets.
  std::size_t end = 0;
};

/// Stops at `to`, or early once `open_brackets` or `commas` is far beyond the limits of a script.
Survey survey(const Source& source, std::size_t from, std::size_t to);

/// The value of what was typed between two quotes, whose escapes yaml-cpp has checked. Here `\xHH` is one
/// byte. yaml-cpp also garbles `\N` and `\_`, and loses a final line end.
Bytes unquote(std::string_view typed, char quote);

/// yaml-cpp drops the empty lines at the end of a `>+` block. This puts them back; any other scalar, whose
/// first character is at `header`, stays as it is.
Bytes with_kept_line_ends(Bytes folded, const Source& source, std::size_t header);

}  // namespace wireprobe::yaml
