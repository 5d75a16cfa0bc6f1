#pragma once

#include <string>

#include "probe/model/regex.hpp"

namespace wireprobe {

/// Matches `secret` with any of its characters escaped as JSON, C, a URL or HTML would, and a long one in any
/// letter case. Encoders disagree on which characters need escaping, so a list of whole encodings would leak.
Regex any_spelling_of(std::string_view secret);

/// Four digits that tell spellings of one secret apart. They depend on where it is escaped, not on what it
/// says.
std::string spelling_mark(std::string_view spelling, std::string_view secret);

}  // namespace wireprobe
