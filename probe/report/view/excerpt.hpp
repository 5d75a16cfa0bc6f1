#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "probe/model/basics.hpp"
#include "probe/report/view/line.hpp"

namespace wireprobe {

/// The room for an excerpt.
struct Frame {
  std::size_t width = 80;
  std::size_t rows = 4;
  bool hex = false;
};

/// As much of `bytes` as fits, around the marks, which must be sorted. An empty mark only draws the excerpt
/// to its place. The cost depends on the frame and not on the size of `bytes`.
Lines excerpt(std::string_view bytes, std::span<const Span> marks, Frame frame);

/// Whether the bytes around the first mark read better as a hex dump.
bool is_opaque(std::string_view bytes, std::span<const Span> marks = {});

/// What is left of `bytes` without the start and the end that it shares with `other`.
Span differing_part(std::string_view bytes, std::string_view other);

/// The differing part of each line that `other` lacks, or of the whole if there are very many lines.
std::vector<Span> differing_parts(std::string_view bytes, std::string_view other);

}  // namespace wireprobe
