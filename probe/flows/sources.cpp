#include "probe/flows/sources.hpp"

#include <fnmatch.h>
#include <unistd.h>

#include <set>

#include "probe/engine/interrupt.hpp"

namespace wireprobe {
namespace {

namespace fs = std::filesystem;

using Parts = fs::path::const_iterator;

bool matches(Parts glob, Parts glob_end, Parts path, Parts path_end) {
  if (glob == glob_end || glob->empty()) return true;
  if (path == path_end) return false;
  if (*glob == "**") {
    return matches(std::next(glob), glob_end, path, path_end) ||
           matches(glob, glob_end, std::next(path), path_end);
  }
  return fnmatch(glob->c_str(), path->c_str(), FNM_PERIOD) == 0 &&
         matches(std::next(glob), glob_end, std::next(path), path_end);
}

}  // namespace

std::vector<fs::directory_entry> readable_entries(const fs::path& folder, const fs::path& skipped) {
  std::vector<fs::directory_entry> entries;
  fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied);
  for (; entry != fs::end(entry); ++entry) {
    check_interrupt();
    if (entry->path().filename() == ".git" || entry->path() == skipped) {
      entry.disable_recursion_pending();
    } else if (entry->is_symlink() || access(entry->path().c_str(), R_OK) == 0) {
      entries.push_back(*entry);
    }
  }
  return entries;
}

std::vector<std::string> find_sources(const Server& server, std::vector<std::string>* unmatched) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : readable_entries(server.folder)) {
    std::error_code broken_link;
    if (entry.is_regular_file(broken_link)) files.push_back(entry.path().lexically_relative(server.folder));
  }
  std::set<std::string> sources;
  for (const std::string& pattern : server.sources) {
    const fs::path glob =
        (fs::path(server.folder) / pattern).lexically_normal().lexically_relative(server.folder);
    bool found = false;
    for (const fs::path& file : files) {
      if (glob != "." && !matches(glob.begin(), glob.end(), file.begin(), file.end())) continue;
      sources.insert(file);
      found = true;
    }
    if (!found && unmatched != nullptr) unmatched->push_back(pattern);
  }
  return {sources.begin(), sources.end()};
}

}  // namespace wireprobe
