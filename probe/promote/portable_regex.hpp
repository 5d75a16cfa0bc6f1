#pragma once

#include <string>
#include <string_view>

#include "probe/promote/promote.hpp"

namespace wireprobe {

/// A valid RE2 pattern, rewritten in printable ASCII for Python's `re` on bytes or for `std::regex`. The
/// groups keep their numbers.
std::string portable_regex(std::string_view pattern, Framework framework);

}  // namespace wireprobe
