#include "probe/report/view/line.hpp"

#include <utf8proc.h>

#include <algorithm>

#include "probe/model/text.hpp"

namespace wireprobe {
namespace {

constexpr std::size_t npos = std::string_view::npos;

/// Takes as many characters off the front of `text` as fit in `width` cells, and returns the cells used.
std::size_t take(std::string_view& text, std::size_t width) {
  std::size_t used = 0;
  while (!text.empty()) {
    utf8proc_ssize_t length = 1;
    std::size_t cells = 1;
    if ((text.front() & 0x80) != 0) {
      utf8proc_int32_t code = 0;
      length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), text.size(), &code);
      cells = utf8proc_charwidth(code);
    }
    if (used + cells > width) break;
    used += cells;
    text.remove_prefix(std::max<utf8proc_ssize_t>(length, 1));
  }
  return used;
}

std::string_view front_that_fits(std::string_view text, std::size_t width) {
  std::string_view rest = text;
  take(rest, width);
  return text.substr(0, text.size() - rest.size());
}

}  // namespace

void append(Line& line, std::string_view text, Tone tone) {
  if (text.empty()) return;
  if (line.empty() || line.back().tone != tone) line.push_back({.tone = tone});
  line.back().text += text;
}

std::size_t columns(std::string_view text) { return take(text, npos); }

std::size_t columns(const Line& line) {
  std::size_t total = 0;
  for (const Piece& piece : line) total += columns(piece.text);
  return total;
}

std::string text_of(const Line& line) {
  std::string text;
  for (const Piece& piece : line) text += piece.text;
  return text;
}

std::string one_line(std::string_view bytes) {
  std::string text;
  for (const char byte : printable(bytes)) text += byte == '\n' ? "\\n" : std::string_view{&byte, 1};
  return text;
}

std::string shorten(std::string_view text, std::size_t width) {
  if (front_that_fits(text, width).size() == text.size()) return std::string{text};
  return std::string{front_that_fits(text, width - 1)} + "…";
}

Lines wrap(std::string_view bytes, std::size_t width, Tone tone) {
  const std::string text = printable(bytes);
  Lines lines;
  for (std::string_view rest = text; !rest.empty();) {
    const std::size_t fits = front_that_fits(rest, width).size();
    std::size_t end = rest.substr(0, fits + 1).find('\n');
    if (end == npos && fits < rest.size()) {
      end = rest.rfind(' ', fits);
      // A word such as a path stays whole, however long it is.
      if (end == npos || end == 0) end = rest.find_first_of(" \n", fits);
    }
    end = std::min(end, rest.size());
    append(lines.emplace_back(), rest.substr(0, end), tone);
    rest.remove_prefix(std::min(end + 1, rest.size()));
  }
  return lines;
}

}  // namespace wireprobe
