#pragma once

#include <string_view>

#include "probe/model/masking.hpp"
#include "probe/model/names.hpp"

namespace wireprobe {

/// How a value is written where a payload says `${NAME:url}` or `${NAME:json}`.
enum class Coding { url, json };
constexpr auto names_of(Coding /*tag*/) { return names("url", "json"); }

/// `url` leaves only letters, digits and `-._~`. `json` gives the inside of a JSON string.
Bytes coded(Coding coding, std::string_view value);

/// Sets `${NAME}` for fill(), and each of its codings.
void set_value(Values& values, const std::string& name, const Bytes& value);

}  // namespace wireprobe
