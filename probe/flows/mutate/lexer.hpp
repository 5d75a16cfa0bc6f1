#pragma once

#include <initializer_list>
#include <optional>
#include <string_view>
#include <vector>

#include "probe/model/basics.hpp"

namespace wireprobe {

enum class SourceLanguage { python, javascript, cpp, rust, go };

/// By the file's extension. C counts as C++.
std::optional<SourceLanguage> language_of(std::string_view path);

struct Lexeme {
  /// `opaque` is a literal that is left alone, such as a character or a regular expression.
  enum class Type { word, number, string, opaque, symbol };
  Type type = Type::symbol;
  Span span;
  std::string_view text;
  std::size_t content = 0;  ///< For a string, the offset in the source at which its content starts.
  std::size_t line = 1;
  bool starts_line = false;
  bool spaced = false;      ///< It has whitespace on both sides.
  std::size_t partner = 0;  ///< For an opening bracket, the index of its closing one, or of the last lexeme.

  bool is(std::initializer_list<std::string_view> texts) const;
  bool opens() const { return is({"(", "[", "{"}); }
  bool closes() const { return is({")", "]", "}"}); }
  /// An operator after it has two operands.
  bool ends_value() const;
};

/// The lexemes of a program, without its comments and preprocessor lines. It takes any bytes.
std::vector<Lexeme> lex(std::string_view source, SourceLanguage language);

}  // namespace wireprobe
