#include "probe/engine/kernel/proc.hpp"

#include <dirent.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <array>
#include <charconv>

namespace wireprobe {
namespace {

constexpr std::size_t page = 4096;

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
      if (entry->d_name[0] != '.') names.push_back(std::atoi(entry->d_name));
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

std::optional<std::size_t> ProcFile::count_subfolders() {
  Fd temporary;
  const int fd = open(temporary);
  struct stat status{};
  if (fd < 0 || ::fstat(fd, &status) != 0) return std::nullopt;
  return status.st_nlink - 2;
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

std::size_t descriptor_limit() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  return limit.rlim_cur;
}

Fd borrow_descriptor(pid_t pid, int number) {
  const Fd process{static_cast<int>(::syscall(SYS_pidfd_open, pid, 0))};
  return Fd{static_cast<int>(::syscall(SYS_pidfd_getfd, process.get(), number, 0))};
}

}  // namespace wireprobe
