#include "probe/protocol/compression.hpp"

#include <brotli/decode.h>
#include <brotli/encode.h>
#include <zlib.h>
#include <zstd.h>

#include <array>
#include <memory>

#include "probe/model/text.hpp"

namespace wireprobe {
namespace {

using Result = Expansion::Result;
using Buffer = std::array<unsigned char, 16384>;

constexpr std::string_view flush_marker("\0\0\xff\xff", 4);
/// HTTP allows zstd a window of 8 MiB. A frame that asks for much more would only take memory.
constexpr int largest_zstd_window_log = 25;

/// What one call of a library did.
struct Progress {
  enum class State { goes_on, done, failed };
  State state = State::goes_on;
  std::size_t written = 0;
};
using State = Progress::State;

template <typename Step>
Expansion expand_by(std::size_t limit, Step step) {
  Expansion expansion;
  Buffer buffer;
  while (true) {
    const Progress progress = step(buffer);
    expansion.content.append(reinterpret_cast<const char*>(buffer.data()), progress.written);
    if (expansion.content.size() > limit) expansion.result = Result::too_big;
    if (progress.state == State::failed) expansion.result = Result::damaged;
    if (expansion.result != Result::whole || progress.state == State::done) return expansion;
  }
}

const unsigned char* unsigned_bytes(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

void feed(z_stream& stream, std::string_view bytes) {
  stream.next_in = const_cast<unsigned char*>(unsigned_bytes(bytes));
  stream.avail_in = static_cast<uInt>(bytes.size());
}

int window_bits(Compression compression) {
  return compression == Compression::gzip      ? 16 + MAX_WBITS
         : compression == Compression::deflate ? MAX_WBITS
                                               : -MAX_WBITS;
}

/// With `earlier`, the bytes are one message of a stream that need not end.
Expansion inflated(Compression compression, std::string_view bytes, std::size_t limit,
                   std::optional<std::string_view> earlier = {}) {
  z_stream stream{};
  if (inflateInit2(&stream, window_bits(compression)) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> end(&stream, inflateEnd);
  if (earlier && !earlier->empty()) inflateSetDictionary(&stream, unsigned_bytes(*earlier), earlier->size());
  feed(stream, bytes);
  return expand_by(limit, [&](Buffer& buffer) {
    stream.next_out = buffer.data();
    stream.avail_out = buffer.size();
    const int status = inflate(&stream, Z_NO_FLUSH);
    const std::size_t written = buffer.size() - stream.avail_out;
    if (status == Z_OK) return Progress{State::goes_on, written};
    const bool is_used_up = stream.avail_in == 0;
    if (status == Z_STREAM_END && (is_used_up || earlier)) return Progress{State::done, written};
    if (status == Z_BUF_ERROR && is_used_up && earlier) return Progress{State::done, written};
    // A gzip file may be several members in a row.
    const bool has_next =
        status == Z_STREAM_END && compression == Compression::gzip && inflateReset(&stream) == Z_OK;
    return Progress{has_next ? State::goes_on : State::failed, written};
  });
}

Bytes deflated(Compression compression, std::string_view content, int flush) {
  constexpr int memory_level = 8;
  constexpr std::size_t room_to_flush = 16;
  z_stream stream{};
  if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, window_bits(compression), memory_level,
                   Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
  const std::unique_ptr<z_stream, int (*)(z_stream*)> end(&stream, deflateEnd);
  Bytes bytes(deflateBound(&stream, content.size()) + room_to_flush, '\0');
  feed(stream, content);
  stream.next_out = reinterpret_cast<unsigned char*>(bytes.data());
  stream.avail_out = static_cast<uInt>(bytes.size());
  deflate(&stream, flush);
  bytes.resize(stream.total_out);
  return bytes;
}

Expansion expand_brotli(std::string_view bytes, std::size_t limit) {
  const std::unique_ptr<BrotliDecoderState, void (*)(BrotliDecoderState*)> decoder(
      BrotliDecoderCreateInstance(nullptr, nullptr, nullptr), BrotliDecoderDestroyInstance);
  if (!decoder) throw std::bad_alloc();
  const unsigned char* next = unsigned_bytes(bytes);
  std::size_t left = bytes.size();
  return expand_by(limit, [&](Buffer& buffer) {
    unsigned char* out = buffer.data();
    std::size_t room = buffer.size();
    const auto status = BrotliDecoderDecompressStream(decoder.get(), &left, &next, &room, &out, nullptr);
    const std::size_t written = buffer.size() - room;
    if (status == BROTLI_DECODER_RESULT_NEEDS_MORE_OUTPUT) return Progress{State::goes_on, written};
    return Progress{status == BROTLI_DECODER_RESULT_SUCCESS && left == 0 ? State::done : State::failed,
                    written};
  });
}

Bytes compress_brotli(std::string_view content) {
  constexpr int quality = 4;
  std::size_t size = BrotliEncoderMaxCompressedSize(content.size());
  Bytes bytes(size, '\0');
  BrotliEncoderCompress(quality, BROTLI_DEFAULT_WINDOW, BROTLI_MODE_GENERIC, content.size(),
                        unsigned_bytes(content), &size, reinterpret_cast<unsigned char*>(bytes.data()));
  bytes.resize(size);
  return bytes;
}

Expansion expand_zstd(std::string_view bytes, std::size_t limit) {
  const std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> decoder(ZSTD_createDCtx(), ZSTD_freeDCtx);
  if (!decoder) throw std::bad_alloc();
  ZSTD_DCtx_setParameter(decoder.get(), ZSTD_d_windowLogMax, largest_zstd_window_log);
  ZSTD_inBuffer in{bytes.data(), bytes.size(), 0};
  return expand_by(limit, [&](Buffer& buffer) {
    ZSTD_outBuffer out{buffer.data(), buffer.size(), 0};
    const std::size_t wanted = ZSTD_decompressStream(decoder.get(), &out, &in);
    if (ZSTD_isError(wanted) != 0) return Progress{State::failed, out.pos};
    if (in.pos < in.size || (wanted > 0 && out.pos == out.size)) return Progress{State::goes_on, out.pos};
    return Progress{wanted == 0 ? State::done : State::failed, out.pos};
  });
}

Bytes compress_zstd(std::string_view content) {
  Bytes bytes(ZSTD_compressBound(content.size()), '\0');
  bytes.resize(
      ZSTD_compress(bytes.data(), bytes.size(), content.data(), content.size(), ZSTD_CLEVEL_DEFAULT));
  return bytes;
}

bool has_zlib_header(std::string_view bytes) {
  const unsigned char* header = unsigned_bytes(bytes);
  return bytes.size() >= 2 && (header[0] & 0x0f) == Z_DEFLATED && (header[0] << 8 | header[1]) % 31 == 0;
}

}  // namespace

std::optional<Compression> compression_named(std::string_view name, std::string_view bytes) {
  const std::string lower = to_lower(name);
  if (lower == "gzip" || lower == "x-gzip") return Compression::gzip;
  if (lower == "deflate") return has_zlib_header(bytes) ? Compression::deflate : Compression::raw_deflate;
  if (lower == "br") return Compression::brotli;
  if (lower == "zstd") return Compression::zstd;
  return std::nullopt;
}

Expansion expand(Compression compression, std::string_view bytes, std::size_t limit) {
  switch (compression) {
    case Compression::gzip:
    case Compression::deflate:
    case Compression::raw_deflate: return inflated(compression, bytes, limit);
    case Compression::brotli: return expand_brotli(bytes, limit);
    case Compression::zstd: return expand_zstd(bytes, limit);
  }
  return {};
}

Bytes compress(Compression compression, std::string_view content) {
  switch (compression) {
    case Compression::gzip:
    case Compression::deflate:
    case Compression::raw_deflate: return deflated(compression, content, Z_FINISH);
    case Compression::brotli: return compress_brotli(content);
    case Compression::zstd: return compress_zstd(content);
  }
  return {};
}

Expansion expand_message(std::string_view bytes, std::string_view earlier, std::size_t limit) {
  return inflated(Compression::raw_deflate, Bytes(bytes).append(flush_marker), limit, earlier);
}

Bytes compress_message(std::string_view content) {
  Bytes bytes = deflated(Compression::raw_deflate, content, Z_SYNC_FLUSH);
  bytes.resize(bytes.size() - flush_marker.size());
  return bytes;
}

}  // namespace wireprobe
