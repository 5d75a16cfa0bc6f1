#include "probe/flows/mutate/workspace.hpp"

#include <fmt/format.h>
#include <fnmatch.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <set>

#include "probe/engine/interrupt.hpp"
#include "probe/store/files.hpp"

namespace wireprobe {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view root_prefix = "wireprobe-mutate-";

bool is_inside(const fs::path& path, const fs::path& folder) {
  return std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first == folder.end();
}

/// Each readable file, folder and link, with parents first. Links are not followed.
std::vector<fs::directory_entry> walk(const fs::path& folder) {
  std::vector<fs::directory_entry> entries;
  fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied);
  for (; entry != fs::end(entry); ++entry) {
    check_interrupt();
    const std::string name = entry->path().filename();
    if (name == ".git" || name.starts_with(root_prefix)) {
      entry.disable_recursion_pending();
    } else if (entry->is_symlink() || access(entry->path().c_str(), R_OK) == 0) {
      entries.push_back(*entry);
    }
  }
  return entries;
}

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

/// A link into the folder leads into the copy; any other leads where it did.
void copy_link(const fs::path& link, const fs::path& twin, const fs::path& from, const fs::path& to) {
  const fs::path target = (link.parent_path() / fs::read_symlink(link)).lexically_normal();
  fs::create_symlink(is_inside(target, from) ? to / target.lexically_relative(from) : target, twin);
}

void copy_folder(const fs::path& from, const fs::path& to) {
  const std::vector<fs::directory_entry> entries = walk(from);
  std::uintmax_t bytes = 0;
  for (const fs::directory_entry& entry : entries) {
    if (!entry.is_symlink() && entry.is_regular_file()) bytes += entry.file_size();
  }
  if (bytes > Workspace::most_bytes) {
    throw Error(fmt::format(
        "{} holds more than {} GiB, too much to copy; name the server in a file in a smaller folder",
        from.string(), Workspace::most_bytes >> 30));
  }
  fs::create_directories(to);
  for (const fs::directory_entry& entry : entries) {
    check_interrupt();
    const fs::path twin = to / entry.path().lexically_relative(from);
    if (entry.is_symlink()) {
      copy_link(entry.path(), twin, from, to);
    } else if (entry.is_directory()) {
      fs::create_directory(twin);
    } else if (entry.is_regular_file()) {
      fs::copy_file(entry.path(), twin);
      fs::permissions(twin, fs::perms::owner_write, fs::perm_options::add);
      fs::last_write_time(twin, entry.last_write_time());  // so that builds stay incremental
    }
  }
}

}  // namespace

std::vector<std::string> find_sources(const Server& server) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : walk(server.folder)) {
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
    if (!found) {
      throw Error(fmt::format("{}: `sources: {}` matches no file inside {}, the folder that mutate copies",
                              server.name, pattern, server.folder));
    }
  }
  return {sources.begin(), sources.end()};
}

Workspace::Workspace(Server server)
    : server_(std::move(server)),
      root_(fs::canonical(fs::temp_directory_path()) / (std::string(root_prefix) + "XXXXXX")) {
  const fs::path original = fs::canonical(server_.folder);
  if (mkdtemp(root_.data()) == nullptr)
    throw Error(fmt::format("cannot make {}: {}", root_, std::strerror(errno)));
  // At its full depth, so that what a build writes to `..` is private too.
  server_.folder = root_ / original.relative_path();
  try {
    copy_folder(original, server_.folder);
  } catch (...) {
    fs::remove_all(root_);
    throw;
  }
}

Workspace::~Workspace() {
  std::error_code ignored;
  fs::remove_all(root_, ignored);
}

void Workspace::write(const std::string& file, std::string_view content) {
  const fs::path path = fs::path(server_.folder) / file;
  if (!is_inside(fs::canonical(path.parent_path()), root_)) {
    throw Error(fmt::format("{} leads out of the private copy, so mutate will not change it", file));
  }
  // Python's bytecode cache takes a file of the same size and the same whole second to be unchanged.
  const auto time =
      std::max(fs::file_time_type::clock::now(), fs::last_write_time(path) + std::chrono::seconds(1));
  const fs::perms permissions = fs::status(path).permissions();
  fs::remove(path);  // it may be a link to one of the user's files
  write_file(path, content);
  fs::permissions(path, permissions);
  fs::last_write_time(path, time);
}

}  // namespace wireprobe
