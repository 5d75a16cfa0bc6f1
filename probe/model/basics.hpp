#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace wireprobe {

/// Raw bytes, in no encoding.
using Bytes = std::string;
using Duration = std::chrono::milliseconds;
using WallTime = std::chrono::sys_time<Duration>;

/// A half-open range of byte offsets.
struct Span {
  std::size_t begin = 0;
  std::size_t end = 0;

  std::size_t size() const { return end - begin; }
  std::string_view of(std::string_view bytes) const { return bytes.substr(begin, size()); }
  auto operator<=>(const Span&) const = default;
};

/// A failure whose message is complete and meant for the user. It ends a command with status 2.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Reads "400ms", "1.5s", "10m" or "1h". The unit is required.
std::optional<Duration> parse_duration(std::string_view text);
std::string format_duration(Duration duration);

/// 16 hex digits that are the same on every machine and in every release.
std::string stable_hash(std::string_view bytes);

/// "1 probe", "2 probes".
std::string count_of(std::size_t count, std::string_view noun);

}  // namespace wireprobe
