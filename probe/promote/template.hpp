#pragma once

#include <map>
#include <string>
#include <string_view>

#include "probe/promote/language.hpp"

namespace wireprobe {

using Slots = std::map<std::string, std::string, std::less<>>;

/// Keeps the lines between `%if A|B&!C`, `%else` and `%end` that the features ask for, where `&` binds
/// tighter, and replaces each `%{slot}`. A value of several lines is indented like the line of its slot.
std::string expand_template(std::string_view text, const Features& features, const Slots& slots);

}  // namespace wireprobe
