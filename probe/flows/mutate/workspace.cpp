#include "probe/flows/mutate/workspace.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "probe/engine/interrupt.hpp"
#include "probe/flows/sources.hpp"
#include "probe/store/files.hpp"

namespace wireprobe {
namespace {

namespace fs = std::filesystem;

bool is_inside(const fs::path& path, const fs::path& folder) {
  return std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first == folder.end();
}

/// A link into the folder leads into the copy; any other leads where it did.
void copy_link(const fs::path& link, const fs::path& twin, const fs::path& from, const fs::path& to) {
  const fs::path target = (link.parent_path() / fs::read_symlink(link)).lexically_normal();
  fs::create_symlink(is_inside(target, from) ? to / target.lexically_relative(from) : target, twin);
}

void copy_folder(const fs::path& from, const fs::path& to, const fs::path& scratch) {
  const std::vector<fs::directory_entry> entries = readable_entries(from, scratch);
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

Workspace::Workspace(Server server, const std::string& scratch_root)
    : server_(std::move(server)), root_(fs::canonical(scratch_root) / "copy-XXXXXX") {
  const fs::path original = fs::canonical(server_.folder);
  if (mkdtemp(root_.data()) == nullptr)
    throw Error(fmt::format("cannot make {}: {}", root_, std::strerror(errno)));
  // At its full depth, so that what a build writes to `..` is private too.
  server_.folder = root_ / original.relative_path();
  copy_folder(original, server_.folder, fs::path(root_).parent_path());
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
