#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "probe/model/basics.hpp"

namespace wireprobe {

/// Bytes whose length the message states.
struct LengthFrame {
  enum class Form { decimal, hex, big_endian, little_endian };
  Form form = Form::decimal;
  Span length;
  Span content;

  /// What the length field would be for content of this size.
  Bytes spell(std::size_t size) const;
};

/// Content-Length bodies, lines whose length ends the line before (RESP bulk strings, memcached values,
/// chunks), and a binary length at the start that counts all the rest.
std::vector<LengthFrame> find_frames(std::string_view message);

struct Line {
  Span text;
  Span end;  ///< CRLF, LF, or empty for a last line that has none.

  Span whole() const { return {text.begin, end.end}; }
};

std::vector<Line> find_lines(std::string_view message);

/// The runs of bytes between blanks.
std::vector<Span> find_words(std::string_view message, Span within);

}  // namespace wireprobe
