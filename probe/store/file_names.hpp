#pragma once

#include <string>
#include <string_view>

namespace wireprobe {

/// A name as one harmless component of a path. Different names give different results.
std::string to_file_name(std::string_view name);
/// A name that to_file_name() turns into `file_name`.
std::string from_file_name(std::string_view file_name);

}  // namespace wireprobe
