#pragma once

#include <optional>

#include "probe/protocol/reader.hpp"

namespace wireprobe {

enum class Opcode : unsigned char { continuation = 0, text = 1, binary = 2, close = 8, ping = 9, pong = 10 };

struct WebSocketFrame {
  Opcode opcode = Opcode::text;
  bool is_final = true;
  bool is_compressed = false;
  bool is_shortest = true;  ///< Its length has no more bytes than it needs.
  std::size_t size = 0;     ///< As stated.
  Span flags;               ///< The first byte, with the opcode.
  Span length;
  Span mask;  ///< Empty if it has none.
  Span payload;

  bool is_control() const { return opcode >= Opcode::close; }
};

/// The frame at `from`, if it is all there and has a known opcode and no unknown flag.
std::optional<WebSocketFrame> frame_at(const Reader& reader, std::size_t from);

std::string_view opcode_name(Opcode opcode);

/// Masking and unmasking are the same.
Bytes with_mask(std::string_view payload, std::string_view key);

/// The bytes of a frame that give its length and its mask bit.
Bytes websocket_length(std::size_t size, bool is_masked);

/// A whole frame with this first byte. The key may be empty.
Bytes write_frame(char flags, std::string_view key, std::string_view payload);

}  // namespace wireprobe
