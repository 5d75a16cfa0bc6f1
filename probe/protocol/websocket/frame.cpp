#include "probe/protocol/websocket/frame.hpp"

#include "probe/model/length.hpp"

namespace wireprobe {

std::string_view opcode_name(Opcode opcode) {
  switch (opcode) {
    case Opcode::continuation: return "continuation";
    case Opcode::text: return "text";
    case Opcode::binary: return "binary";
    case Opcode::close: return "close";
    case Opcode::ping: return "ping";
    case Opcode::pong: return "pong";
  }
  return {};
}

std::optional<WebSocketFrame> frame_at(const Reader& reader, std::size_t from) {
  const std::string_view bytes = reader.bytes;
  if (from + 2 > bytes.size()) return std::nullopt;
  const auto byte = [&](std::size_t at) { return static_cast<unsigned char>(bytes[at]); };
  WebSocketFrame frame{.opcode = static_cast<Opcode>(byte(from) & 0x0f),
                       .is_final = (byte(from) & 0x80) != 0,
                       .is_compressed = (byte(from) & 0x40) != 0,
                       .size = byte(from + 1) & 0x7fU,
                       .flags = {from, from + 1}};
  const bool may_be_compressed = frame.opcode == Opcode::text || frame.opcode == Opcode::binary;
  if (opcode_name(frame.opcode).empty() || (byte(from) & 0x30) != 0 ||
      (frame.is_compressed && !may_be_compressed)) {
    return std::nullopt;
  }
  const std::size_t extra = frame.size == 126 ? 2 : frame.size == 127 ? 8 : 0;
  frame.length = {from + 1, from + 2 + extra};
  frame.mask = {frame.length.end, frame.length.end + ((byte(from + 1) & 0x80) != 0 ? 4 : 0)};
  if (frame.mask.end > bytes.size()) return std::nullopt;
  if (extra > 0) frame.size = 0;
  for (std::size_t at = from + 2; at < frame.length.end; ++at) frame.size = frame.size << 8 | byte(at);
  frame.is_shortest = extra == (frame.size < 126 ? 0 : frame.size <= 0xffff ? 2 : 8);
  frame.payload = {frame.mask.end, reader.skip(frame.mask.end, frame.size)};
  return frame.payload.end <= bytes.size() ? std::optional(frame) : std::nullopt;
}

Bytes with_mask(std::string_view payload, std::string_view key) {
  Bytes changed(payload);
  for (std::size_t at = 0; !key.empty() && at < changed.size(); ++at) {
    changed[at] = static_cast<char>(changed[at] ^ key[at % key.size()]);
  }
  return changed;
}

Bytes websocket_length(std::size_t size, bool is_masked) {
  Bytes bytes = spell_length(LengthSpelling::websocket, static_cast<std::int64_t>(size)).value_or("\x80");
  if (!is_masked) bytes[0] = static_cast<char>(bytes[0] & 0x7f);
  return bytes;
}

Bytes write_frame(char flags, std::string_view key, std::string_view payload) {
  return flags + websocket_length(payload.size(), !key.empty()) + Bytes(key) + with_mask(payload, key);
}

}  // namespace wireprobe
