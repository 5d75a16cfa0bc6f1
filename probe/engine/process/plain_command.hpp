#pragma once

#include <optional>
#include <string>
#include <vector>

#include "probe/model/masking.hpp"

namespace wireprobe {

/// The words that `sh` would make of "exec PROGRAM ARGUMENT...", if that takes no more than quotes and the
/// variables in `values`. Starting the program directly then saves a third of the time that a small one
/// takes.
std::optional<std::vector<std::string>> plain_words(std::string_view command, const Values& values);

}  // namespace wireprobe
