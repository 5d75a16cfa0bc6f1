#pragma once

#include <cstddef>

/// What docs/script.md states. They bound the time and memory that reading any script can take.
namespace wireprobe::limits {

constexpr std::size_t mebibyte = std::size_t{1} << 20;

constexpr std::size_t script_bytes = 32 * mebibyte;
constexpr std::size_t nesting = 32;
constexpr std::size_t payload_bytes = 256 * mebibyte;
/// With each alias counted as a copy of its anchor.
constexpr std::size_t values = 4'000'000;
/// With `setup` counted once for each probe.
constexpr std::size_t steps = 1'000'000;
/// With aliases, `setup` and `file` written out, but not `repeat`.
constexpr std::size_t expanded_bytes = 512 * mebibyte;

}  // namespace wireprobe::limits
