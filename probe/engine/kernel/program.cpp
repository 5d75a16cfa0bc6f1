#include "probe/engine/kernel/program.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include <filesystem>

namespace wireprobe {
namespace {

/// The real file, and the name that it ran under if that is another: Debian's redis-server is a link.
std::string program_of(pid_t process) {
  std::error_code unknown;
  const auto file = std::filesystem::read_symlink(fmt::format("/proc/{}/exe", process), unknown);
  const std::string name = ProcFile{fmt::format("/proc/{}/comm", process)}.read().value_or("");
  const std::string_view bare = std::string_view{name}.substr(0, name.find('\n'));
  const bool is_alias = !file.filename().string().starts_with(bare) &&
                        std::filesystem::is_symlink(file.parent_path() / bare, unknown);
  return is_alias ? fmt::format("{} (as {})", file.string(), bare) : file.string();
}

}  // namespace

std::optional<std::string> program_holding(Tree& tree, std::uint64_t socket_inode) {
  for (Process& process : tree.processes()) {
    if (holds_socket(process.descriptors, socket_inode)) return program_of(process.id);
  }
  return std::nullopt;
}

bool runs_privileged_program(pid_t process) {
  const std::string program = fmt::format("/proc/{}/exe", process);
  struct stat status{};
  if (::stat(program.c_str(), &status) != 0) return false;
  return (status.st_mode & (S_ISUID | S_ISGID)) != 0 ||
         ::getxattr(program.c_str(), "security.capability", nullptr, 0) > 0;
}

}  // namespace wireprobe
