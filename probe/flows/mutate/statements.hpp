#pragma once

#include <vector>

#include "probe/flows/mutate/lexer.hpp"

namespace wireprobe {

/// The lexemes from `first` to `last`, both included.
struct Stretch {
  std::size_t first = 0;
  std::size_t last = 0;
};

/// The statements that a program should still compile without: calls, assignments and jumps.
std::vector<Stretch> droppable_statements(const std::vector<Lexeme>& lexemes, SourceLanguage language);

/// For each lexeme, whether it says nothing about what the server does: imports, attributes, docstrings
/// and Rust's test items.
std::vector<bool> inert_lexemes(const std::vector<Lexeme>& lexemes, SourceLanguage language);

}  // namespace wireprobe
