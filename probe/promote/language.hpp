#pragma once

#include <array>
#include <filesystem>
#include <set>
#include <string>
#include <vector>

namespace wireprobe {

/// How a language writes statements. These are format strings.
struct Syntax {
  std::string_view indent;
  std::string_view comment;
  std::string_view statement;   ///< Of a call.
  std::string_view assignment;  ///< Of a name, and a value.
  std::string_view connection;  ///< Declares a name for the connection that a call gives.
  std::string_view variable;    ///< Declares a name for a `Found`.
  std::string_view no_pieces;   ///< An empty `Found`.
  std::string_view lambda;      ///< Of an expression that gives a `Found`.
  std::string_view check;       ///< Of a condition, and a message.
  std::string_view negation;
  std::string_view with_server;  ///< Of statements, which get `server`.
  std::string_view loop;         ///< Of a count, and statements.
  std::array<std::string_view, 2> truth{"false", "true"};
  bool has_camel_case = false;
  bool has_trailing_comma = true;
};

/// The anchors of regular expressions. All else is written alike.
struct RegexDialect {
  std::string_view line_start;
  std::string_view line_end;
  std::string_view text_end;
};

using Helpers = std::set<std::string, std::less<>>;

/// All that goes into a test file, already in the language.
struct TestFile {
  std::filesystem::path path;
  std::vector<std::string>
      title;  ///< Words of lower-case letters and digits; the first starts with a letter.
  std::string introduction;
  std::string steps;
  std::string start;  ///< The statements that start the server.
  Helpers helpers;    ///< The names of the runtime that those use.
};

/// A target of `promote`. To add one, write a file in languages/ and a runtime in runtime/, and list it in
/// languages().
class Language {
 public:
  virtual ~Language() = default;

  /// As `--to` takes it.
  virtual std::string_view name() const = 0;
  virtual std::vector<std::string_view> extensions() const = 0;
  virtual Syntax syntax() const = 0;
  virtual RegexDialect dialect() const = 0;
  /// In printable ASCII, and on one line.
  virtual std::string literal(std::string_view bytes) const = 0;
  /// Whether its TLS library says if the server sent close_notify.
  virtual bool sees_truncation() const = 0;
  /// A sentence on how to run the file.
  virtual std::string usage(const TestFile& file) const = 0;
  virtual std::string assemble(const TestFile& file) const = 0;
};

const Language& gtest_language();
const Language& pytest_language();
const Language& go_language();
const Language& node_language();
inline std::array<const Language*, 4> languages() {
  return {&gtest_language(), &pytest_language(), &go_language(), &node_language()};
}

// For those who implement one.

/// Between quotes, with backslash escapes as all of these languages have them.
std::string quoted_literal(std::string_view bytes, char quote);
/// The quote that needs fewer escapes.
char better_quote(std::string_view bytes);
bool is_printable_ascii(std::string_view bytes);

std::string indented(std::string_view code, std::string_view indent);
std::string camel_case(const std::vector<std::string>& words, bool starts_with_capital);
/// The letters and digits of a name, in lower case, as words.
std::vector<std::string> identifier_words(std::string_view name);
std::string replaced(std::string text, std::string_view from, std::string_view to);

/// A runtime without the definitions and imports that `helpers` do not lead to. A definition is a line that
/// one of the patterns matches, whose group is its name, with the comment above it and what is indented
/// below.
std::string prune(std::string_view runtime, const std::vector<std::string_view>& definitions,
                  Helpers helpers);

}  // namespace wireprobe
