#pragma once

#include <sys/uio.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "probe/engine/system.hpp"

namespace wireprobe {

/// A file or folder under /proc that is read again and again. It stays open in between, which is several
/// times faster, unless descriptors are getting scarce. After a failure, errno says why.
class ProcFile {
 public:
  explicit ProcFile(std::string path) : path_(std::move(path)) {}

  std::optional<std::string> read();
  /// The names in a folder that are numbers.
  std::optional<std::vector<int>> list();
  std::optional<std::string> read_link(int name);
  std::optional<std::size_t> count_subfolders();

  const std::string& path() const { return path_; }

 private:
  /// The cached descriptor, or one that `temporary` then owns.
  int open(Fd& temporary);

  std::string path_;
  Fd fd_;
};

/// Whether errno says that the process or thread is no more.
inline bool is_gone() { return errno == ENOENT || errno == ESRCH; }

std::vector<int> numbers_in(std::string_view text);

/// How many descriptors this process may have.
std::size_t descriptor_limit();

/// A copy of another process's descriptor, or none.
Fd borrow_descriptor(pid_t pid, int number);

template <typename Value>
std::optional<Value> read_memory(pid_t pid, std::uint64_t address) {
  Value value{};
  const iovec here{&value, sizeof value};
  const iovec there{reinterpret_cast<void*>(address), sizeof value};  // NOLINT(performance-no-int-to-ptr)
  if (::process_vm_readv(pid, &here, 1, &there, 1, 0) != sizeof value) return std::nullopt;
  return value;
}

}  // namespace wireprobe
