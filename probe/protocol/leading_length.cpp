#include "probe/protocol/leading_length.hpp"

namespace wireprobe {

std::optional<StatedLength> leading_length(const Reader& reader, Span span) {
  using Spelling = StatedLength::Spelling;
  for (const std::size_t width : {4, 2, 1}) {
    if (span.size() <= width || (span.size() - width) >> (8 * width) != 0) continue;
    const Span field{span.begin, span.begin + width};
    for (const Spelling spelling : {Spelling::big_endian, Spelling::little_endian}) {
      const StatedLength length{&reader.source, field, {field.end, span.end}, span.size() - width, spelling};
      if (field.of(reader.bytes) == length.spell(length.value)) return length;
    }
  }
  return std::nullopt;
}

}  // namespace wireprobe
