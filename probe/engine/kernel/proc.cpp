#include "probe/engine/kernel/proc.hpp"

#include <dirent.h>
#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/xattr.h>

#include <algorithm>
#include <array>
#include <charconv>

namespace wireprobe {
namespace {

constexpr std::size_t page = 4096;

std::string descriptor_link(pid_t pid, int number) { return fmt::format("/proc/{}/fd/{}", pid, number); }

template <typename Transfer>
bool transfer_memory(Transfer transfer, pid_t pid, std::uint64_t address, void* bytes, std::size_t size) {
  const iovec here{bytes, size};
  const iovec there{reinterpret_cast<void*>(address), size};  // NOLINT(performance-no-int-to-ptr)
  errno = 0;
  return transfer(pid, &here, 1, &there, 1, 0) == static_cast<ssize_t>(size);
}

}  // namespace

int ProcFile::open(Fd& temporary) {
  static const std::size_t plentiful_below = descriptor_limit() / 2;
  if (fd_) return fd_.get();
  const int number = ::open(path_.c_str(), O_RDONLY | O_CLOEXEC);
  (static_cast<std::size_t>(number) < plentiful_below ? fd_ : temporary) = Fd{number};
  return number;
}

std::optional<std::string> ProcFile::read() {
  Fd temporary;
  const int fd = open(temporary);
  if (fd < 0) return std::nullopt;
  std::string text;
  std::array<char, page> buffer;
  while (true) {
    const ssize_t size = ::pread(fd, buffer.data(), buffer.size(), std::ssize(text));
    if (size < 0) return std::nullopt;
    text.append(buffer.data(), size);
    // The kernel fills a page with whole records, so one that is half empty was the last.
    if (size < std::ssize(buffer) / 2) return text;
  }
}

std::optional<std::vector<int>> ProcFile::list() {
  Fd temporary;
  const int fd = open(temporary);
  if (fd < 0 || ::lseek(fd, 0, SEEK_SET) != 0) return std::nullopt;
  std::vector<int> names;
  alignas(dirent64) std::array<char, 4 * page> buffer;
  while (true) {
    const ssize_t size = ::getdents64(fd, buffer.data(), buffer.size());
    if (size < 0) return std::nullopt;
    if (size == 0) return names;
    for (ssize_t at = 0; at < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(buffer.data() + at);
      if (entry->d_name[0] != '.') names.push_back(number_in<int>(entry->d_name));
      at += entry->d_reclen;
    }
  }
}

std::optional<std::string> ProcFile::read_link(int name) {
  Fd temporary;
  std::array<char, page> target;
  const ssize_t size = ::readlinkat(open(temporary), std::to_string(name).c_str(), target.data(), page);
  if (size < 0) return std::nullopt;
  return std::string(target.data(), size);
}

std::optional<struct stat> ProcFile::status() {
  Fd temporary;
  const int fd = open(temporary);
  struct stat status{};
  return fd >= 0 && ::fstat(fd, &status) == 0 ? std::optional{status} : std::nullopt;
}

std::optional<std::size_t> ProcFile::count_subfolders() {
  const auto found = status();
  return found ? std::optional<std::size_t>{found->st_nlink - 2} : std::nullopt;
}

std::size_t ProcFile::size() {
  const auto found = status();
  return found ? found->st_size : 0;
}

std::vector<ProcFile> lists_of_children(pid_t process, pid_t second_thread) {
  std::vector<ProcFile> lists;
  for (const pid_t thread : {process, second_thread}) {
    if (thread != 0) lists.emplace_back(fmt::format("/proc/{}/task/{}/children", process, thread));
  }
  return lists;
}

std::vector<int> numbers_in(std::string_view text) {
  std::vector<int> numbers;
  const char* const end = text.data() + text.size();
  for (const char* at = text.data(); at != end;) {
    int number = 0;
    const auto [rest, error] = std::from_chars(at, end, number);
    if (error == std::errc{}) numbers.push_back(number);
    at = rest == end ? end : rest + 1;
  }
  return numbers;
}

std::string_view field_of(std::string_view text, std::string_view name) {
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    if (line.starts_with(name) && line.substr(name.size()).starts_with(':')) {
      return line.substr(std::min(line.find_first_not_of(" \t", name.size() + 1), line.size()));
    }
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  return {};
}

std::size_t descriptor_limit() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  return limit.rlim_cur;
}

Fd borrow_descriptor(pid_t pid, int number) {
  const Fd process{static_cast<int>(::syscall(SYS_pidfd_open, pid, 0))};
  return Fd{static_cast<int>(::syscall(SYS_pidfd_getfd, process.get(), number, 0))};
}

std::optional<std::string> descriptor_info(pid_t pid, int number) {
  return ProcFile{fmt::format("/proc/{}/fdinfo/{}", pid, number)}.read();
}

std::optional<struct stat> descriptor_status(pid_t pid, int number) {
  struct stat status{};
  return ::stat(descriptor_link(pid, number).c_str(), &status) == 0 ? std::optional{status} : std::nullopt;
}

std::uint64_t inode_of(pid_t pid, int number) {
  const auto status = descriptor_status(pid, number);
  return status ? status->st_ino : 0;
}

SocketKind socket_kind(pid_t pid, int number) {
  std::array<char, 32> buffer{};
  ::getxattr(descriptor_link(pid, number).c_str(), "system.sockprotoname", buffer.data(), buffer.size() - 1);
  const std::string_view name{buffer.data()};
  // Go listens with MPTCP, whose connections are plain TCP to us.
  if (name.starts_with("TCP") || name.starts_with("MPTCP")) return SocketKind::tcp;
  if (name == "UDP" || name == "UDPv6") return SocketKind::udp;
  if (name.starts_with("UNIX")) return SocketKind::unix_domain;
  return name == "NETLINK" ? SocketKind::netlink : SocketKind::other;
}

std::optional<std::uint64_t> socket_named(std::string_view target) {
  constexpr std::string_view prefix = "socket:[";
  if (!target.starts_with(prefix)) return std::nullopt;
  return number_in<std::uint64_t>(target.substr(prefix.size()));
}

bool holds_socket(ProcFile& descriptors, std::uint64_t inode) {
  return std::ranges::any_of(descriptors.list().value_or(std::vector<int>{}), [&](int number) {
    return socket_named(descriptors.read_link(number).value_or("")) == inode;
  });
}

bool read_memory(pid_t pid, std::uint64_t address, void* bytes, std::size_t size) {
  return transfer_memory(::process_vm_readv, pid, address, bytes, size);
}

bool write_memory(pid_t pid, std::uint64_t address, const void* bytes, std::size_t size) {
  return transfer_memory(::process_vm_writev, pid, address, const_cast<void*>(bytes), size);
}

}  // namespace wireprobe
