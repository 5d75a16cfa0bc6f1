#pragma once

#include <optional>
#include <string_view>

#include "probe/model/basics.hpp"

namespace wireprobe {

/// `deflate` is zlib's format, and `raw_deflate` the same without its header, as some servers send it.
enum class Compression { gzip, deflate, raw_deflate, brotli, zstd };

/// The compression that a Content-Encoding names, in any letter case. The bytes tell the two deflates apart.
std::optional<Compression> compression_named(std::string_view name, std::string_view bytes);

struct Expansion {
  enum class Result { whole, damaged, too_big };
  Result result = Result::whole;
  Bytes content;  ///< Unless it is whole, as far as it got.
};

/// Bytes after the end of the stream are damage. It takes time and memory in proportion to `limit` at most.
Expansion expand(Compression compression, std::string_view bytes, std::size_t limit);
Bytes compress(Compression compression, std::string_view content);

/// The same for a message under WebSocket's permessage-deflate, which may refer back to the last 32 KiB of
/// earlier messages.
Expansion expand_message(std::string_view bytes, std::string_view earlier, std::size_t limit);
Bytes compress_message(std::string_view content);

}  // namespace wireprobe
