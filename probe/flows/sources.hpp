#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "probe/model/server.hpp"

namespace wireprobe {

/// Each readable file, folder and link, with parents first, less `.git` and `skipped`. Links are not
/// followed.
std::vector<std::filesystem::directory_entry> readable_entries(const std::filesystem::path& folder,
                                                               const std::filesystem::path& skipped = {});

/// The files that a server's `sources` match, relative to its folder and sorted. `**` crosses folders, and
/// a folder stands for all that is in it. The globs that match nothing are added to `unmatched`.
std::vector<std::string> find_sources(const Server& server, std::vector<std::string>* unmatched = nullptr);

}  // namespace wireprobe
