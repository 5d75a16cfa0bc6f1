#include "probe/store/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <filesystem>
#include <random>
#include <system_error>
#include <utility>

namespace wireprobe {
namespace {

namespace fs = std::filesystem;
using Chunk = std::array<char, 65536>;

/// An open file, or the errno of the attempt.
class File {
 public:
  File(const std::string& path, int flags)
      : fd_(::open(path.c_str(), flags | O_CLOEXEC, 0666)), error_(fd_ < 0 ? errno : 0) {}
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() { close(); }

  int fd() const { return fd_; }
  int error() const { return error_; }
  /// Returns an errno: some file systems report a full disk only here.
  int close() { return fd_ < 0 || ::close(std::exchange(fd_, -1)) == 0 ? 0 : errno; }

 private:
  int fd_;
  int error_;
};

[[noreturn]] void fail(std::string_view verb, const std::string& path, int error) {
  throw Error(fmt::format("cannot {} {}: {}", verb, path, std::generic_category().message(error)));
}

ssize_t read_some(const File& file, Chunk& chunk) {
  return TEMP_FAILURE_RETRY(::read(file.fd(), chunk.data(), chunk.size()));
}

/// Returns an errno.
int write_all(int fd, std::string_view content) {
  while (!content.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(::write(fd, content.data(), content.size()));
    if (count < 0) return errno;
    content.remove_prefix(count);
  }
  return 0;
}

/// Names such as /dev/stdout lead to a regular file when the stream is redirected to one.
bool names_a_stream(const std::string& path) {
  return path.starts_with("/dev/std") || path.starts_with("/dev/fd/") || path.starts_with("/proc/");
}

int write_directly(const std::string& path, std::string_view content) {
  // Opened anew, a redirected stream would get an offset of its own.
  if (path == "/dev/stdout") return write_all(STDOUT_FILENO, content);
  const File file{path, O_WRONLY | O_APPEND};
  return file.error() != 0 ? file.error() : write_all(file.fd(), content);
}

/// Unique among threads, processes and machines that share the folder.
std::string temporary_beside(const std::string& path) {
  static const auto process = std::random_device{}();
  static std::atomic<std::size_t> count;
  return fmt::format("{}.wireprobe-{:08x}-{}.tmp", path.substr(0, path.rfind('/') + 1), process, count++);
}

int replace(const std::string& path, std::string_view content, std::optional<mode_t> mode) {
  const std::string temporary = temporary_beside(path);
  File file{temporary, O_WRONLY | O_CREAT | O_EXCL};
  if (file.error() != 0) return file.error();
  if (mode) ::fchmod(file.fd(), *mode);
  int error = write_all(file.fd(), content);
  if (error == 0) error = file.close();
  if (error == 0 && ::rename(temporary.c_str(), path.c_str()) != 0) error = errno;
  if (error != 0) ::unlink(temporary.c_str());
  return error;
}

int create(const std::string& path, std::string_view content) {
  if (const int error = replace(path, content, std::nullopt); error != ENOENT) return error;
  std::error_code error;
  fs::create_directories(fs::path{path}.parent_path(), error);
  return error ? error.value() : replace(path, content, std::nullopt);
}

int write_to(const std::string& path, std::string_view content) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return create(path, content);
  if (!S_ISREG(status.st_mode) || names_a_stream(path)) return write_directly(path, content);
  std::error_code error;
  const std::string target = fs::is_symlink(path, error) ? fs::canonical(path, error).string() : path;
  return error ? error.value() : replace(target, content, status.st_mode & 0777);
}

}  // namespace

std::optional<Bytes> read_file_if_present(const std::string& path, std::size_t limit) {
  const File file{path, O_RDONLY};
  if (file.error() == ENOENT) return std::nullopt;
  if (file.error() != 0) fail("read", path, file.error());
  const auto check_size = [&](std::size_t size) {
    if (size > limit)
      throw Error(fmt::format("cannot read {}: it is over the limit of {} MiB", path, limit >> 20));
  };
  Bytes content;
  Chunk chunk;
  while (const ssize_t count = read_some(file, chunk)) {
    if (count < 0) fail("read", path, errno);
    struct stat status{};
    if (content.empty() && std::cmp_equal(count, chunk.size()) && ::fstat(file.fd(), &status) == 0) {
      check_size(status.st_size);
      content.reserve(status.st_size);
    }
    check_size(content.size() + count);
    content.append(chunk.data(), count);
  }
  return content;
}

Bytes read_file(const std::string& path, std::size_t limit) {
  std::optional<Bytes> content = read_file_if_present(path, limit);
  if (!content) fail("read", path, ENOENT);
  return std::move(*content);
}

bool file_holds(const std::string& path, std::string_view content) {
  const File file{path, O_RDONLY | O_NONBLOCK};
  if (file.error() != 0) return false;
  Chunk chunk;
  while (const ssize_t count = read_some(file, chunk)) {
    if (count < 0 || !content.starts_with(std::string_view(chunk.data(), count))) return false;
    content.remove_prefix(count);
  }
  return content.empty();
}

void write_file(const std::string& path, std::string_view content) {
  if (const int error = write_to(path, content); error != 0) fail("write", path, error);
}

void refuse_overwrite(const std::string& path, bool force) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return;
  if (S_ISDIR(status.st_mode)) fail("write", path, EISDIR);
  if (!force && S_ISREG(status.st_mode) && !names_a_stream(path)) {
    throw Error(fmt::format("{} exists already; pass --force to overwrite it", path));
  }
}

}  // namespace wireprobe
