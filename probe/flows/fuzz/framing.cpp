#include "probe/flows/fuzz/framing.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "probe/model/ascii.hpp"
#include "probe/model/text.hpp"

namespace wireprobe {
namespace {

std::optional<LengthFrame> binary_frame(std::string_view message) {
  for (const std::size_t width : {4, 2, 1}) {
    // Text starts with a byte that could be taken for a length all too easily.
    if (message.size() <= width || (width == 1 && (message[0] >= ' ' || is_space(message[0])))) continue;
    for (const auto form : {LengthFrame::Form::big_endian, LengthFrame::Form::little_endian}) {
      const LengthFrame frame{form, {0, width}, {width, message.size()}};
      const bool fits = frame.content.size() >> (8 * width) == 0;
      if (fits && message.starts_with(frame.spell(frame.content.size()))) return frame;
    }
  }
  return std::nullopt;
}

Span last_digits(std::string_view message, Span line) {
  Span digits{line.end, line.end};
  while (digits.begin > line.begin && is_digit(message[digits.begin - 1])) --digits.begin;
  return digits;
}

/// The frame of a line that ends in the length of what stands between it and a later line end.
std::optional<LengthFrame> counted_line(std::string_view message, const Line& line) {
  const auto framed = [&](LengthFrame::Form form, Span length, int base) -> std::optional<LengthFrame> {
    const auto size = whole_number(length.of(message), base);
    const std::size_t begin = line.end.end;
    if (!size || *size > message.size() - begin) return std::nullopt;
    if (!message.substr(begin + *size).starts_with("\r\n")) return std::nullopt;
    return LengthFrame{form, length, {begin, begin + *size}};
  };
  if (line.end.size() != 2) return std::nullopt;
  const Span digits = last_digits(message, line.text);
  if (digits.begin == line.text.begin || digits.size() == 0)
    return framed(LengthFrame::Form::hex, line.text, 16);
  const char before = message[digits.begin - 1];
  const bool is_header = line.text.of(message).find(": ") != std::string_view::npos;
  if (before == '$' || (before == ' ' && !is_header)) return framed(LengthFrame::Form::decimal, digits, 10);
  return framed(LengthFrame::Form::hex, line.text, 16);
}

}  // namespace

Bytes LengthFrame::spell(std::size_t size) const {
  if (form == Form::decimal) return std::to_string(size);
  if (form == Form::hex) return fmt::format("{:x}", size);
  Bytes bytes;
  for (std::size_t index = 0; index < length.size(); ++index) bytes += static_cast<char>(size >> (8 * index));
  if (form == Form::big_endian) std::reverse(bytes.begin(), bytes.end());
  return bytes;
}

std::vector<LengthFrame> find_frames(std::string_view message) {
  if (const auto frame = binary_frame(message)) return {*frame};
  constexpr std::string_view header = "content-length:";
  std::vector<LengthFrame> frames;
  std::optional<Span> announced;
  for (const Line& line : find_lines(message)) {
    if (!frames.empty() && line.text.begin <= frames.back().content.end) continue;
    if (to_lower(line.text.of(message).substr(0, header.size())) == header) {
      announced = last_digits(message, line.text);
    } else if (announced && line.text.size() == 0) {
      const auto size = whole_number(announced->of(message));
      if (size && *size <= message.size() - line.end.end) {
        frames.push_back({LengthFrame::Form::decimal, *announced, {line.end.end, line.end.end + *size}});
      }
      announced.reset();
    } else if (const auto frame = counted_line(message, line)) {
      frames.push_back(*frame);
    }
  }
  return frames;
}

std::vector<Line> find_lines(std::string_view message) {
  std::vector<Line> lines;
  for (std::size_t begin = 0; begin < message.size(); begin = lines.back().end.end) {
    const std::size_t feed = message.find('\n', begin);
    if (feed == std::string_view::npos) {
      lines.push_back({{begin, message.size()}, {message.size(), message.size()}});
    } else {
      const std::size_t end = feed > begin && message[feed - 1] == '\r' ? feed - 1 : feed;
      lines.push_back({{begin, end}, {end, feed + 1}});
    }
  }
  return lines;
}

std::vector<Span> find_words(std::string_view message, Span within) {
  std::vector<Span> words;
  for (std::size_t at = within.begin; at < within.end; ++at) {
    if (is_blank(message[at])) continue;
    if (words.empty() || words.back().end != at) words.push_back({at, at});
    ++words.back().end;
  }
  return words;
}

}  // namespace wireprobe
