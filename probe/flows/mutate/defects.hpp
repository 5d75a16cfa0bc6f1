#pragma once

#include <string_view>
#include <vector>

#include "probe/flows/mutate/lexer.hpp"

namespace wireprobe {

/// One small change to a source file. It moves no line, so that a stack trace in a reply stays the same.
struct Defect {
  Span span;
  Bytes replacement;
  std::size_t line = 0;
  Bytes description;

  Bytes apply(std::string_view source) const;
};

/// Every defect that can be planted in the source, in order of position.
std::vector<Defect> find_defects(std::string_view source, SourceLanguage language);

/// The source with a defect that cannot go unnoticed: it still compiles, but stops the program that runs it.
Bytes with_fatal_defect(std::string_view source, SourceLanguage language);

}  // namespace wireprobe
