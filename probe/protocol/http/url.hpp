#pragma once

#include <string_view>

#include "probe/protocol/reader.hpp"

namespace wireprobe {

/// `%21` is `!`, and `+` is a space. A `%` without two hex digits stays.
Bytes decode_form_text(std::string_view text);
Bytes encode_form_text(std::string_view value);

/// "/a/b" of "/a/b?c" and of "http://host/a/b". "/" if there is none.
std::string_view url_path(std::string_view url);

/// Gives a leaf that holds `a=1&b=2` a member for each pair: `.a`, `.b`.
void open_form(const Reader& reader, Node& leaf);

/// Gives a leaf that holds a URL, or a part of one, the children `origin`, `path`, `query` and `fragment`.
void open_url(const Reader& reader, Node& leaf);

}  // namespace wireprobe
