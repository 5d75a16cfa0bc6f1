#pragma once

#include <cstdint>
#include <optional>

#include "probe/model/basics.hpp"
#include "probe/model/names.hpp"

namespace wireprobe {

/// `varint` has 7 bits a byte, low first. `websocket` is a client frame's length, with the mask bit set.
enum class LengthSpelling { u8, u16be, u24be, u32be, u16le, u24le, u32le, varint, decimal, hex, websocket };
constexpr auto names_of(LengthSpelling /*tag*/) {
  return names("u8", "u16be", "u24be", "u32be", "u16le", "u24le", "u32le", "varint", "decimal", "hex",
               "websocket");
}

/// Empty if the number is negative or does not fit.
std::optional<Bytes> spell_length(LengthSpelling spelling, std::int64_t length);

}  // namespace wireprobe
