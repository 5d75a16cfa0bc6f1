#pragma once

#include <span>
#include <string>

#include "probe/report/view/document.hpp"

namespace wireprobe {

/// Lays text out for a terminal, or for anything else with a fixed-width font.
class Screen {
 public:
  /// Labels take at most `label_width` cells beside their rows; longer ones are broken or stand above.
  Screen(TerminalStyle style, std::size_t label_width);

  /// The room to the right of the labels.
  std::size_t row_width() const;

  void blank_line() { text_ += '\n'; }
  void heading(std::string_view title, std::string_view subtitle = {}, Tone tone = Tone::plain);
  void row(const Row& row);
  void card(const Card& card);
  void grid(const Grid& grid);

  /// Rows as columns of `width` cells, each under its label.
  void side_by_side(std::span<const Row> rows, std::size_t width);

  std::string take() { return std::move(text_); }

 private:
  std::string paint(std::string_view text, std::string_view code) const;
  std::string paint(const Line& line) const;
  Lines with_carets(const Lines& lines) const;
  void put(std::string line);

  TerminalStyle style_;
  std::size_t label_width_;
  std::string text_;
};

/// A label width that suits these servers.
std::size_t label_width_for(std::span<const std::string> servers, std::size_t screen_width);

}  // namespace wireprobe
