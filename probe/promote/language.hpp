#pragma once

#include <set>
#include <string>
#include <vector>

#include "probe/promote/promote.hpp"

namespace wireprobe {

/// The parts of a template that a test needs, by the names in its `%if` lines.
using Features = std::set<std::string, std::less<>>;

/// Spells values and calls in Python or C++, and notes which helpers they use. Whatever bytes go in, what
/// comes out is ASCII and means just those bytes. An expression may span lines.
class Language {
 public:
  explicit Language(Framework framework) : framework_(framework) {}

  bool is_python() const { return framework_ == Framework::pytest; }
  std::string either(std::string_view python, std::string_view cpp) const {
    return std::string{is_python() ? python : cpp};
  }

  /// A byte string, with long runs of one byte written as repetitions.
  std::string bytes(std::string_view bytes);
  /// A string that holds a command, a path or a message.
  std::string text(std::string_view text) const;
  std::string regex(std::string_view pattern);
  std::string duration(Duration duration) const;
  std::string numbers(const std::vector<std::size_t>& numbers) const;
  std::string repeat(const std::string& bytes, std::size_t times);
  std::string concatenate(const std::vector<std::string>& parts) const;

  /// `function` is a helper of the template, perhaps with an object before it.
  std::string call(std::string_view function, const std::vector<std::string>& arguments = {});
  /// Makes an expression of several lines safe to stand outside a call.
  std::string enclose(const std::string& expression) const;
  std::string comment(std::string_view visible_text) const;
  std::string indent(std::string_view code) const;

  Features features;

 private:
  std::string literal(std::string_view bytes) const;

  Framework framework_;
};

/// The letters and digits of a name, in lower case, as words.
std::vector<std::string> identifier_words(std::string_view name);

}  // namespace wireprobe
