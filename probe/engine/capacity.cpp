#include "probe/engine/capacity.hpp"

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>

namespace wireprobe {
namespace {

namespace fs = std::filesystem;

/// The number after the word `label`, or the file's first number.
std::optional<std::size_t> number_in(const fs::path& path, std::string_view label = {}) {
  std::ifstream file{path};
  for (std::string word; word != label && file >> word;) continue;
  std::size_t number = 0;
  return file >> number ? std::optional{number} : std::nullopt;
}

fs::path own_control_group() {
  std::ifstream file{"/proc/self/cgroup"};
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("0::/")) return line.substr(4);
  }
  return {};
}

}  // namespace

Capacity::Place Capacity::enter(std::size_t bytes) {
  bytes = std::clamp<std::size_t>(bytes, 1, size_);
  std::unique_lock lock{mutex_};
  const std::size_t turn = arrivals_++;
  changed_.wait(lock, [&] { return admitted_ == turn && used_ + bytes <= size_; });
  used_ += bytes;
  ++admitted_;
  changed_.notify_all();
  return {this, [bytes](Capacity* capacity) {
            const std::lock_guard relock{capacity->mutex_};
            capacity->used_ -= bytes;
            capacity->changed_.notify_all();
          }};
}

std::size_t available_memory() {
  std::size_t bytes = number_in("/proc/meminfo", "MemAvailable:").value_or(SIZE_MAX >> 20) * 1024;
  for (fs::path group = own_control_group();; group = group.parent_path()) {
    const fs::path folder = "/sys/fs/cgroup" / group;
    if (const auto limit = number_in(folder / "memory.max")) {
      bytes =
          std::min(bytes, *limit - std::min(*limit, number_in(folder / "memory.stat", "anon").value_or(0)));
    }
    if (group.empty()) return std::max<std::size_t>(bytes, 1 << 20);
  }
}

}  // namespace wireprobe
