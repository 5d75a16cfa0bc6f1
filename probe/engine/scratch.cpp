#include "probe/engine/scratch.hpp"

#include <sys/stat.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "probe/engine/system.hpp"

namespace wireprobe {
namespace {

namespace fs = std::filesystem;

/// Makes what a server can see of a file the same at every start.
void standardise(const fs::path& path) {
  constexpr timespec start_of_2020{.tv_sec = 1'577'836'800};
  const timespec times[] = {start_of_2020, start_of_2020};
  if (::chmod(path.c_str(), fs::is_directory(path) ? 0755 : 0644) != 0 ||
      ::utimensat(AT_FDCWD, path.c_str(), times, 0) != 0) {
    fail_to("prepare " + path.string());
  }
}

}  // namespace

std::string make_scratch_root() {
  std::string path = fs::absolute(fs::temp_directory_path()) / "wireprobe-XXXXXX";
  if (::mkdtemp(path.data()) == nullptr) fail_to("make a folder like " + path);
  standardise(path);
  return path;
}

void prepare_scratch(const std::string& folder, const Values& files, const Values& places) {
  if (!remove_scratch(folder)) throw Error("cannot remove what the last server left in " + folder);
  fs::create_directory(folder);
  for (const auto& [name, content] : files) {
    const fs::path path = fs::path{folder} / name;
    fs::create_directories(path.parent_path());
    std::ofstream file{path, std::ios::binary};
    if (!(file << fill(content, places)).flush()) fail_to("write " + path.string());
  }
  for (const auto& entry : fs::recursive_directory_iterator{folder}) standardise(entry.path());
  standardise(folder);
}

bool remove_scratch(const std::string& folder) {
  std::error_code error;
  fs::remove_all(folder, error);
  if (!error) return true;
  ::chmod(folder.c_str(), 0700);
  for (fs::recursive_directory_iterator at{folder, error}, end; !error && at != end; at.increment(error)) {
    if (fs::is_directory(at->symlink_status(error))) ::chmod(at->path().c_str(), 0700);
  }
  fs::remove_all(folder, error);
  return !error;
}

}  // namespace wireprobe
