#pragma once

#include <string>
#include <string_view>

namespace wireprobe::yaml {

/// The text of a file, and the one renderer of errors in it.
class Source {
 public:
  /// Drops a BOM and makes every line end in LF. Throws Error unless the text is UTF-8 that YAML allows.
  Source(std::string_view text, std::string path);

  const std::string& text() const { return text_; }
  const std::string& path() const { return path_; }
  std::size_t line_number(std::size_t offset) const;
  std::size_t line_start(std::size_t offset) const;

  /// Throws Error: "FILE:LINE: problem", the line with a caret under `offset`, and the advice.
  [[noreturn]] void fail(std::size_t offset, std::string_view problem, std::string_view advice = {}) const;

 private:
  void check_characters() const;
  void check_fences() const;
  void blame_odd_space(std::size_t offset) const;
  [[noreturn]] void throw_at(std::size_t offset, std::string_view problem, std::string_view advice) const;

  std::string text_;
  std::string path_;
};

/// A user's text inside a message: in quotes, visible, and cut if it is long.
std::string cited(std::string_view text);

/// The code points of UTF-8 text, with U+FFFD for each malformed byte.
std::u32string code_points(std::string_view text);

}  // namespace wireprobe::yaml
