#pragma once

#include <string>
#include <string_view>

#include "probe/promote/language.hpp"

namespace wireprobe {

/// A valid RE2 pattern, rewritten in printable ASCII for a language's own regular expressions.
/// The groups keep their numbers.
std::string portable_regex(std::string_view pattern, const RegexDialect& dialect);

}  // namespace wireprobe
