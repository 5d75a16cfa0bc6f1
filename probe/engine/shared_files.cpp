#include "probe/engine/shared_files.hpp"

#include <deque>
#include <set>

#include "probe/model/ascii.hpp"
#include "probe/model/regex.hpp"

namespace wireprobe {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_entries = 1000;  // in one server's folder, the least deep first

/// Logs and caches are not read back into replies.
bool is_harmless(const fs::path& path) {
  const std::string name = path.filename();
  return name.ends_with(".log") ||
         is_one_of(name, {".git", ".venv", "__pycache__", "node_modules", "target", "captures"});
}

/// The file that our own output is redirected to changes as we run.
bool is_our_output(const fs::path& path) {
  std::error_code error;
  return fs::equivalent(path, "/proc/self/fd/1", error) || fs::equivalent(path, "/proc/self/fd/2", error);
}

void add_files_below(const fs::path& top, std::set<fs::path>& files) {
  std::error_code error;
  std::size_t seen = 0;
  for (std::deque<fs::path> folders{top}; !folders.empty(); folders.pop_front()) {
    for (fs::directory_iterator at{folders.front(), error}, end; at != end; at.increment(error)) {
      if (++seen > most_entries) return;
      if (is_harmless(at->path()) || at->path().filename().string().starts_with("wireprobe-")) continue;
      if (at->is_regular_file(error)) files.insert(*at);
      if (!at->is_symlink(error) && at->is_directory(error)) folders.push_back(*at);
    }
  }
}

void add_files_named_in(std::string_view text, const fs::path& folder, std::set<fs::path>& files) {
  static const Regex path{R"((?:^|[\s=:'"])((?:\.\.)?/[\w./+-]+))"};
  std::error_code error;
  for (auto match = path.search(text); match; match = path.search(text, match->whole.end)) {
    const fs::path file = (folder / match->group.of(text)).lexically_normal();
    if (!is_harmless(file) && fs::is_regular_file(file, error)) files.insert(file);
  }
}

}  // namespace

SharedFiles::Times SharedFiles::look() const {
  std::set<fs::path> files;
  std::set<fs::path> folders;
  for (const Server& server : servers_) {
    if (folders.insert(server.folder).second) add_files_below(server.folder, files);
    add_files_named_in(server.run, server.folder, files);
    for (const auto& [name, value] : server.env) add_files_named_in(value, server.folder, files);
  }
  Times times;
  std::error_code error;
  for (const fs::path& file : files) times.emplace_hint(times.end(), file, fs::last_write_time(file, error));
  return times;
}

std::optional<std::string> SharedFiles::written() const {
  for (const auto& [file, time] : look()) {
    const auto known = before_.find(file);
    if ((known == before_.end() || known->second != time) && !is_our_output(file)) return fs::proximate(file);
  }
  return std::nullopt;
}

}  // namespace wireprobe
