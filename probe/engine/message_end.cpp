#include "probe/engine/message_end.hpp"

#include <algorithm>

namespace wireprobe {
namespace {

bool is_text(std::string_view bytes) {
  return std::ranges::none_of(bytes,
                              [](unsigned char byte) { return byte < '\t' || (byte > '\r' && byte < 0x1b); });
}

}  // namespace

std::size_t end_of_message(std::string_view bytes, std::span<const std::size_t> reads, std::size_t match_end,
                           bool are_datagrams) {
  const std::size_t line_end = bytes.find('\n', std::max<std::size_t>(match_end, 1) - 1);
  if (!are_datagrams && line_end != std::string_view::npos && is_text(bytes.substr(0, line_end))) {
    // Empty lines belong to what they close, as in a stream of server-sent events.
    return std::min(bytes.find_first_not_of("\r\n", line_end), bytes.size());
  }
  std::size_t read_end = 0;
  for (const std::size_t length : reads) {
    read_end += length;
    if (read_end >= match_end) break;
  }
  return std::min(read_end, bytes.size());
}

}  // namespace wireprobe
