#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace wireprobe {

/// What a piece of text is for. Each format chooses how that looks.
enum class Tone {
  plain,   ///< Our own words.
  data,    ///< Bytes from the wire.
  marked,  ///< Bytes that make a finding's point.
  faint,   ///< Offsets, cuts and asides.
  remark,  ///< How a connection ended, and the like.
  good,
  bad,
};

/// `text` is always visible UTF-8 on one line, so a format has only its own syntax to escape.
struct Piece {
  std::string text;
  Tone tone = Tone::plain;
};

using Line = std::vector<Piece>;
using Lines = std::vector<Line>;

/// Adds to the last piece if that has the same tone.
void append(Line& line, std::string_view text, Tone tone);

/// How many cells of a terminal visible text takes.
std::size_t columns(std::string_view text);
std::size_t columns(const Line& line);

std::string text_of(const Line& line);

/// Any bytes as one line of visible text. Unlike escape(), it leaves backslashes single.
std::string one_line(std::string_view bytes);

/// Visible text, cut with an ellipsis if it is wider than `width`.
std::string shorten(std::string_view text, std::size_t width);

/// Any bytes as visible lines, broken at line feeds and, where a line is too wide, at spaces.
Lines wrap(std::string_view bytes, std::size_t width, Tone tone = Tone::plain);

}  // namespace wireprobe
