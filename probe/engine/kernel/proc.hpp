#pragma once

#include <sys/stat.h>

#include <charconv>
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
  /// Of /proc/PID/fd: how many descriptors there are. Before Linux 6.2, or on failure, 0.
  std::size_t size();

  const std::string& path() const { return path_; }

 private:
  std::optional<struct stat> status();
  /// The cached descriptor, or one that `temporary` then owns.
  int open(Fd& temporary);

  std::string path_;
  Fd fd_;
};

/// The files that list the children of a process with one or two threads. `second_thread` may be 0.
std::vector<ProcFile> lists_of_children(pid_t process, pid_t second_thread);

/// Whether errno says that the process or thread is no more.
inline bool is_gone() { return errno == ENOENT || errno == ESRCH; }

std::vector<int> numbers_in(std::string_view text);

/// The number with which `text` begins, or 0.
template <typename Number>
Number number_in(std::string_view text, int base = 10) {
  Number number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number, base);
  return number;
}

/// The rest of the first line "NAME: ...", or nothing.
std::string_view field_of(std::string_view text, std::string_view name);

/// How many descriptors this process may have.
std::size_t descriptor_limit();

/// A copy of another process's descriptor, or none. Docker's default profile refuses it.
Fd borrow_descriptor(pid_t pid, int number);

/// What /proc shows of a descriptor of a process or thread.
std::optional<std::string> descriptor_info(pid_t pid, int number);
std::optional<struct stat> descriptor_status(pid_t pid, int number);
std::uint64_t inode_of(pid_t pid, int number);

enum class SocketKind { tcp, udp, unix_domain, netlink, other };
SocketKind socket_kind(pid_t pid, int number);

/// The inode in a link such as "socket:[123]".
std::optional<std::uint64_t> socket_named(std::string_view target);
/// `descriptors` is a folder /proc/PID/fd.
bool holds_socket(ProcFile& descriptors, std::uint64_t inode);

bool read_memory(pid_t pid, std::uint64_t address, void* bytes, std::size_t size);
bool write_memory(pid_t pid, std::uint64_t address, const void* bytes, std::size_t size);

template <typename Value>
std::optional<Value> read_memory(pid_t pid, std::uint64_t address) {
  Value value{};
  return read_memory(pid, address, &value, sizeof value) ? std::optional{value} : std::nullopt;
}

}  // namespace wireprobe
