#pragma once

#include <algorithm>
#include <cstdint>

#include "probe/model/basics.hpp"

namespace wireprobe {

inline std::uint64_t big_endian_number(std::string_view bytes) {
  std::uint64_t number = 0;
  for (const char byte : bytes) number = number << 8 | static_cast<unsigned char>(byte);
  return number;
}

inline std::uint64_t little_endian_number(std::string_view bytes) {
  return big_endian_number(Bytes(bytes.rbegin(), bytes.rend()));
}

/// Reads binary fields in turn. Past the end it gives what is left and then nothing, so one test of
/// is_whole() after the last field is enough.
class Cursor {
 public:
  explicit Cursor(std::string_view bytes) : rest_(bytes) {}

  std::string_view rest() const { return rest_; }
  bool at_end() const { return rest_.empty(); }
  /// Whether all that was asked for was there.
  bool is_whole() const { return is_whole_; }

  std::string_view take(std::uint64_t size) {
    is_whole_ = is_whole_ && size <= rest_.size();
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }
  std::uint64_t big_endian(std::size_t width) { return big_endian_number(take(width)); }
  std::uint64_t little_endian(std::size_t width) { return little_endian_number(take(width)); }

  /// 7 bits a byte, low first.
  std::uint64_t varint() {
    std::uint64_t number = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const std::uint64_t byte = big_endian(1);
      number |= (byte & 0x7f) << shift;
      if (byte < 0x80) break;
    }
    return number;
  }

  /// Text up to a NUL, which it passes over.
  std::string_view until_nul() {
    const std::string_view text = take(std::min(rest_.find('\0'), rest_.size()));
    take(1);
    return text;
  }

 private:
  std::string_view rest_;
  bool is_whole_ = true;
};

}  // namespace wireprobe
