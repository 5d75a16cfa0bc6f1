#pragma once

#include <vector>

#include "diff/noise/chance.hpp"

namespace wireprobe::noise {

/// The same part of each of a field's values, to be judged on its own.
struct Piece {
  std::vector<Bytes> texts;              ///< By value.
  std::vector<std::vector<Span>> spans;  ///< By value: where its text lies in it.
  bool is_plain = true;                  ///< False if random bytes could well have formed it by luck.
  bool is_shuffled = false;              ///< Each server always has the same words, in some order.
};

/// Cuts texts at what they all have in common, and gives the pieces in which any differ. So "job:3fa1:done"
/// and "job:77c0:failed" have two: the id and the last word.
std::vector<Piece> cut_texts(const Sampling& sampling, const std::vector<std::string_view>& texts);

/// The pieces of what a varying piece decodes to, if it is base64 of text, as the claims of a JWT are. They
/// have the spans of the whole.
std::vector<Piece> cut_base64(const Sampling& sampling, const Piece& piece);

/// Times, UUIDs, numbers, runs of letters and digits, and each other byte.
std::vector<std::string_view> tokens_of(std::string_view text);

bool is_uuid(std::string_view text);

}  // namespace wireprobe::noise
