#include "probe/model/length.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace wireprobe {
namespace {

std::optional<Bytes> little_endian(std::uint64_t number, std::size_t width) {
  Bytes bytes;
  for (; bytes.size() < width; number >>= 8) bytes += static_cast<char>(number);
  return number == 0 ? std::optional{bytes} : std::nullopt;
}

std::optional<Bytes> big_endian(std::uint64_t number, std::size_t width) {
  std::optional<Bytes> bytes = little_endian(number, width);
  if (bytes) std::ranges::reverse(*bytes);
  return bytes;
}

Bytes varint(std::uint64_t number) {
  Bytes bytes;
  for (; number >= 0x80; number >>= 7) bytes += static_cast<char>(number | 0x80);
  return bytes + static_cast<char>(number);
}

Bytes websocket(std::uint64_t number) {
  if (number < 126) return {static_cast<char>(number | 0x80)};
  if (const auto two_bytes = big_endian(number, 2)) return '\xfe' + *two_bytes;
  return '\xff' + big_endian(number, 8).value_or("");
}

}  // namespace

std::optional<Bytes> spell_length(LengthSpelling spelling, std::int64_t length) {
  if (length < 0) return std::nullopt;
  switch (spelling) {
    case LengthSpelling::u8: return big_endian(length, 1);
    case LengthSpelling::u16be: return big_endian(length, 2);
    case LengthSpelling::u24be: return big_endian(length, 3);
    case LengthSpelling::u32be: return big_endian(length, 4);
    case LengthSpelling::u16le: return little_endian(length, 2);
    case LengthSpelling::u24le: return little_endian(length, 3);
    case LengthSpelling::u32le: return little_endian(length, 4);
    case LengthSpelling::varint: return varint(length);
    case LengthSpelling::decimal: return std::to_string(length);
    case LengthSpelling::hex: return fmt::format("{:x}", length);
    case LengthSpelling::websocket: return websocket(length);
  }
  return std::nullopt;
}

}  // namespace wireprobe
