#pragma once

#include <optional>
#include <vector>

#include "diff/classify/partition.hpp"

namespace wireprobe {

/// One sample of a field that varies between the starts of every server.
struct NoisyValue {
  std::size_t server = 0;
  std::string_view text;
};

/// What is left of such a field when the parts that vary are set aside.
struct SteadyPart {
  Bytes key;                    ///< The steady parts, and the rough shape of the others.
  Bytes label;                  ///< The same, for people.
  std::vector<Span> varying;    ///< Within the text.
  std::vector<Span> differing;  ///< The words that tell servers apart all the same, where that is known.
};

/// Word by word. A server's values must be next to each other.
std::vector<SteadyPart> steady_words(const std::vector<NoisyValue>& values);

/// Byte by byte. Empty if a server's values differ in size, since nothing then tells what is steady.
std::optional<std::vector<SteadyPart>> steady_bytes(const std::vector<NoisyValue>& values);

/// In a few words, such as "10 digits" or "a UUID".
std::string rough_shape(std::string_view text);

}  // namespace wireprobe
