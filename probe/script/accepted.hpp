#pragma once

#include <string>
#include <vector>

#include "probe/model/acceptance.hpp"

namespace wireprobe {

/// Empty if the file is absent. Throws Error, starting with FILE:LINE:, if it is not valid.
std::vector<Acceptance> load_accepted(const std::string& path);

/// Adds the entries to the file, in place of those with the same id. The rest of it stays as people left it.
/// Hold a FolderLock from before the file is loaded.
void save_accepted(const std::string& path, const std::vector<Acceptance>& entries);

}  // namespace wireprobe
