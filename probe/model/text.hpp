#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "probe/model/basics.hpp"

namespace wireprobe {

/// Bytes as one line of visible UTF-8: `\r`, `\n`, `\t`, `\\`, and `\xHH` for each byte of a control,
/// invisible, combining or malformed character. Quotes are left alone.
std::string escape(std::string_view bytes);

/// The reverse of escape(). Empty for a backslash that escape() would not have written.
std::optional<Bytes> unescape(std::string_view text);

/// Like escape(), but keeps backslashes and line feeds: for messages, which are never read back.
std::string printable(std::string_view bytes);

/// The length of the visible character at the start of `bytes`, or 0 if its first byte needs escaping.
std::size_t visible_length(std::string_view bytes);

bool is_utf8(std::string_view bytes);

/// ASCII only, whatever the locale.
std::string to_lower(std::string_view text);
std::string to_upper(std::string_view text);

std::string to_hex(std::string_view bytes);
std::string to_base64(std::string_view bytes);
/// Empty unless `digits` is padded base64.
std::optional<Bytes> from_base64(std::string_view digits);

}  // namespace wireprobe
