#include "probe/protocol/binary/http2_logins.hpp"

#include <nghttp2/nghttp2.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "probe/model/ascii.hpp"
#include "probe/model/regex.hpp"
#include "probe/model/text.hpp"
#include "probe/protocol/binary/cursor.hpp"

namespace wireprobe {
namespace {

constexpr std::string_view preface = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";
constexpr std::uint64_t headers_frame = 1;
constexpr std::uint64_t continuation_frame = 9;
constexpr std::uint64_t end_headers_flag = 0x04;
constexpr std::uint64_t padded_flag = 0x08;
constexpr std::uint64_t priority_flag = 0x20;

/// One frame's share of a block of headers.
struct Fragment {
  Span length;  ///< The frame's.
  Span bytes;
};

/// An integer of HPACK, which starts in the low bits of a byte.
std::uint64_t read_integer(Cursor& cursor, int bits) {
  const std::uint64_t largest = (1U << bits) - 1;
  const std::uint64_t start = cursor.big_endian(1) & largest;
  return start < largest ? start : start + cursor.varint();
}

Bytes plain_string(std::string_view text) {
  Bytes out(1, static_cast<char>(std::min<std::size_t>(text.size(), 0x7f)));
  for (std::size_t rest = text.size() - 0x7f; text.size() >= 0x7f; rest >>= 7) {
    out += static_cast<char>(rest < 0x80 ? rest : rest | 0x80);
    if (rest < 0x80) break;
  }
  return out.append(text);
}

/// Of a header as it is written, the value with its length. Empty if the header is only an index.
std::string_view written_value(std::string_view header) {
  Cursor cursor(header);
  while (!cursor.at_end() && (cursor.rest()[0] & 0xe0) == 0x20)
    read_integer(cursor, 5);  // A table's new size.
  if (cursor.at_end() || (cursor.rest()[0] & 0x80) != 0) return {};
  if (read_integer(cursor, (cursor.rest()[0] & 0x40) != 0 ? 6 : 4) == 0) cursor.take(read_integer(cursor, 7));
  return cursor.rest();
}

/// The part of a header's value that is secret.
std::string_view secret_in(std::string_view name, std::string_view value) {
  static const Regex secret_names(
      "^(?:(?:proxy-)?authorization|cookie|.*(?:token|secret|password|api-?key|-auth).*)$");
  static const Regex secret_parameter(R"((?i)[?&][\w.-]*(?:token|secret|password|key)=([^&]+))");
  if (name == ":path") {
    const auto match = secret_parameter.search(value);
    return match ? match->group.of(value) : "";
  }
  if (name.starts_with(':') || !secret_names.search(name)) return {};
  return value.substr(name == "cookie"                  ? value.find('=') + 1
                      : name.ends_with("authorization") ? value.find(' ') + 1
                                                        : 0);
}

class HeaderReader {
 public:
  explicit HeaderReader(std::string_view requests) : requests_(requests) {
    nghttp2_hd_inflater* inflater = nullptr;
    if (nghttp2_hd_inflate_new(&inflater) != 0) throw std::bad_alloc();
    inflater_.reset(inflater);
    // The server may have allowed a table of any size.
    nghttp2_hd_inflate_change_table_size(inflater, 1 << 24);
    if (requests.starts_with(preface)) read_frames();
  }

  std::vector<Login> logins;
  std::vector<Replacement> replacements;

 private:
  Span span_of(std::string_view part) const {
    const auto begin = static_cast<std::size_t>(part.data() - requests_.data());
    return {begin, begin + part.size()};
  }

  void read_frames() {
    std::vector<Fragment> fragments;
    for (Cursor stream(requests_.substr(preface.size())); !stream.at_end();) {
      const std::string_view length = stream.take(3);
      const std::uint64_t type = stream.big_endian(1);
      const std::uint64_t flags = stream.big_endian(1);
      stream.take(4);
      Cursor payload(stream.take(big_endian_number(length)));
      if (type != headers_frame && type != continuation_frame) continue;
      const std::uint64_t padding =
          type == headers_frame && (flags & padded_flag) != 0 ? payload.big_endian(1) : 0;
      if (type == headers_frame && (flags & priority_flag) != 0) payload.take(5);
      fragments.push_back({span_of(length), span_of(payload.take(payload.rest().size() - padding))});
      if ((flags & end_headers_flag) != 0 && !read_block(std::exchange(fragments, {}))) return;
    }
  }

  /// False if it is damaged, after which no more can be read.
  bool read_block(const std::vector<Fragment>& fragments) {
    Bytes block;
    for (const Fragment& fragment : fragments) block += fragment.bytes.of(requests_);
    std::vector<Replacement> in_block;
    int state = 0;
    for (std::size_t at = 0; (state & NGHTTP2_HD_INFLATE_FINAL) == 0;) {
      nghttp2_nv header{};
      const auto used = nghttp2_hd_inflate_hd2(inflater_.get(), &header, &state,
                                               reinterpret_cast<const std::uint8_t*>(block.data() + at),
                                               block.size() - at, 1);
      if (used < 0) return false;
      const std::string_view written = written_value(std::string_view(block).substr(at, used));
      at += used;
      if ((state & NGHTTP2_HD_INFLATE_EMIT) == 0 || written.empty()) continue;
      const std::string_view name(reinterpret_cast<const char*>(header.name), header.namelen);
      const std::string_view value(reinterpret_cast<const char*>(header.value), header.valuelen);
      const std::string_view secret = secret_in(name, value);
      if (secret.empty()) continue;
      const Span place{at - written.size(), at};
      const Bytes plain = plain_string(value);
      const std::size_t begin = at - value.size() + (secret.data() - value.data());
      const Span span = plain == written ? Span{begin, begin + secret.size()} : place;
      logins.push_back({{on_wire(fragments, span.begin), on_wire(fragments, span.end - 1) + 1},
                        Bytes(secret),
                        variable_for(name),
                        "a credential in an HTTP/2 header"});
      if (plain != written) in_block.push_back({place, plain});
    }
    nghttp2_hd_inflate_end_headers(inflater_.get());
    replace_in_frames(fragments, in_block);
    return true;
  }

  static std::string variable_for(std::string_view header) {
    std::string name = to_upper(header == ":path" ? "token" : header);
    std::ranges::replace_if(name, [](char byte) { return !is_alphanumeric(byte); }, '_');
    return name;
  }

  static std::size_t on_wire(const std::vector<Fragment>& fragments, std::size_t offset) {
    for (const Fragment& fragment : fragments) {
      if (offset < fragment.bytes.size()) return fragment.bytes.begin + offset;
      offset -= fragment.bytes.size();
    }
    return fragments.back().bytes.end;
  }

  /// A value that goes on in the next frame ends up whole in the first.
  void replace_in_frames(const std::vector<Fragment>& fragments, const std::vector<Replacement>& in_block) {
    std::size_t offset = 0;
    for (const Fragment& fragment : fragments) {
      const std::size_t first = replacements.size();
      std::uint64_t length = big_endian_number(fragment.length.of(requests_));
      for (const auto& [span, bytes] : in_block) {
        const std::size_t begin = std::max(span.begin, offset);
        const std::size_t end = std::min(span.end, offset + fragment.bytes.size());
        if (begin >= end) continue;
        replacements.push_back({{fragment.bytes.begin + begin - offset, fragment.bytes.begin + end - offset},
                                begin == span.begin ? bytes : ""});
        length += replacements.back().bytes.size() - (end - begin);
      }
      offset += fragment.bytes.size();
      if (replacements.size() == first) continue;
      const Bytes spelt{static_cast<char>(length >> 16), static_cast<char>(length >> 8),
                        static_cast<char>(length)};
      replacements.insert(replacements.begin() + static_cast<std::ptrdiff_t>(first),
                          {fragment.length, spelt});
    }
  }

  std::string_view requests_;
  std::unique_ptr<nghttp2_hd_inflater, decltype(&nghttp2_hd_inflate_del)> inflater_{nullptr,
                                                                                    nghttp2_hd_inflate_del};
};

}  // namespace

std::vector<Login> http2_logins(std::string_view requests) { return HeaderReader(requests).logins; }

std::vector<Replacement> plain_logins(std::string_view requests) {
  return HeaderReader(requests).replacements;
}

}  // namespace wireprobe
