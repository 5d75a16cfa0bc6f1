#pragma once

#include <optional>
#include <vector>

#include "diff/noise/pieces.hpp"

namespace wireprobe::noise {

/// How servers differ in what they keep up while a value varies.
struct TraitContrast : Contrast {
  /// By server: "32 characters", "in 1 h". They do not depend on the values that were drawn.
  std::vector<Bytes> labels;
};

/// What else is known of each sample of a piece.
struct Circumstances {
  std::vector<std::optional<WallTime>> clocks;  ///< The server's clock.
  /// How long before that clock was read a reply may have been made.
  Duration slack{};
  std::vector<Bytes> equals;  ///< The earlier field of the probe that had the same text, or nothing.
};

/// Gives the first trait in which servers differ: the sort of value; a time's layout, zone and distance from
/// the clock; a number's sign, range and step; a text's words, length and alphabet; the field that it equals.
TraitContrast contrast_traits(const Sampling& sampling, const Piece& piece,
                              const Circumstances& circumstances);

/// For base64 whose content is compared apart: only its alphabet and its padding.
TraitContrast contrast_spelling(const Sampling& sampling, const Piece& piece);

/// For values of which nothing else is known, such as random bytes.
TraitContrast contrast_sizes(const Sampling& sampling, const std::vector<std::size_t>& sizes,
                             std::string_view unit);

}  // namespace wireprobe::noise
