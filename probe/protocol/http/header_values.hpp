#pragma once

#include "probe/protocol/reader.hpp"

namespace wireprobe {

/// Gives children to the headers whose values have parts: cookies, lists and URLs. The key of a Set-Cookie
/// gains the name of its cookie: `header set-cookie.session`.
void open_header_values(const Reader& reader, Node& headers);

}  // namespace wireprobe
