#include "probe/report/screen.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "probe/model/names.hpp"
#include "probe/report/view/wording.hpp"

namespace wireprobe {
namespace {

constexpr std::string_view gap = "  ";

/// Marks are in reverse video, so that a marked space shows.
std::string_view colour_of(Tone tone) {
  switch (tone) {
    case Tone::plain:
    case Tone::data: return "";
    case Tone::marked: return "7;33";
    case Tone::faint: return "2";
    case Tone::remark: return "36";
    case Tone::good: return "32";
    case Tone::bad: return "31";
  }
  return "";
}

std::string_view colour_of(const Grid::Cell& cell) {
  constexpr auto others = names("1;33", "1;35", "1;36", "1;32", "1;34");
  if (!cell.group) return colour_of(cell.tone);
  return *cell.group == 0 ? "" : others[(*cell.group - 1) % others.size()];
}

std::string padding(std::size_t used, std::size_t width) {
  return std::string(width - std::min(used, width), ' ');
}

}  // namespace

Screen::Screen(TerminalStyle style, std::size_t label_width) : style_(style), label_width_(label_width) {}

std::size_t Screen::row_width() const {
  const std::size_t margin = label_width_ + 2 * gap.size();
  return std::max(style_.width, margin + 24) - margin;
}

std::string Screen::paint(std::string_view text, std::string_view code) const {
  if (!style_.colour || code.empty() || text.empty()) return std::string{text};
  return fmt::format("\x1b[{}m{}\x1b[0m", code, text);
}

std::string Screen::paint(const Line& line) const {
  std::string text;
  for (const Piece& piece : line) text += paint(piece.text, colour_of(piece.tone));
  return text;
}

/// Without colour, carets point at the marks, unless everything is marked.
Lines Screen::with_carets(const Lines& lines) const {
  const auto has_unmarked = [](const Line& line) {
    return std::ranges::count(line, Tone::data, &Piece::tone) > 0;
  };
  if (style_.colour || std::ranges::none_of(lines, has_unmarked)) return lines;
  Lines out;
  for (const Line& line : lines) {
    out.push_back(line);
    if (std::ranges::count(line, Tone::marked, &Piece::tone) == 0) continue;
    std::string carets;
    for (const Piece& piece : line)
      carets.append(columns(piece.text), piece.tone == Tone::marked ? '^' : ' ');
    out.push_back({{carets}});
  }
  return out;
}

void Screen::put(std::string line) {
  line.erase(line.find_last_not_of(' ') + 1);
  text_.append(line).append("\n");
}

void Screen::heading(std::string_view title, std::string_view subtitle, Tone tone) {
  const std::string code = tone == Tone::plain ? "1" : fmt::format("1;{}", colour_of(tone));
  put(fmt::format("{}   {}", paint(title, code), subtitle));
}

void Screen::row(const Row& row) {
  std::vector<std::string> labels;
  for (const Line& line : wrap(row.label, label_width_)) labels.push_back(text_of(line));
  if (std::ranges::any_of(labels, [&](const std::string& label) { return columns(label) > label_width_; })) {
    put(std::string{gap} + row.label);
    labels.clear();
  }
  const Lines lines = with_carets(row.lines);
  for (std::size_t index = 0; index < std::max(labels.size(), lines.size()); ++index) {
    const std::string label = index < labels.size() ? labels[index] : "";
    put(fmt::format("{0}{1}{2}{0}{3}", gap, label, padding(columns(label), label_width_),
                    index < lines.size() ? paint(lines[index]) : ""));
  }
}

void Screen::card(const Card& card) {
  const bool is_trouble = card.topic == Card::Topic::trouble;
  const bool has_labels = !is_trouble && card.topic != Card::Topic::waits;
  heading(card.title, card.subtitle, is_trouble ? Tone::bad : Tone::plain);
  if (!card.summary.empty()) row({"about", wrap(card.summary, row_width())});
  for (const Row* each : all_rows(card)) {
    if (has_labels) {
      row(*each);
      continue;
    }
    for (const Line& line : each->lines) put(std::string{gap} + paint(line));
  }
}

void Screen::side_by_side(std::span<const Row> rows, std::size_t width) {
  std::vector<Lines> labels;
  std::vector<Lines> bodies;
  for (const Row& row : rows) {
    labels.push_back(wrap(row.label, width));
    bodies.push_back(with_carets(row.lines));
  }
  for (const auto* cells : {&labels, &bodies}) {
    const std::size_t height = std::ranges::max_element(*cells, {}, &Lines::size)->size();
    for (std::size_t index = 0; index < height; ++index) {
      std::string text{gap};
      for (const Lines& cell : *cells) {
        const Line line = index < cell.size() ? cell[index] : Line{};
        if (&cell != cells->data()) text += paint(" │ ", colour_of(Tone::faint));
        text += paint(paint(line), cells == &labels ? "1" : "") + padding(columns(line), width);
      }
      put(std::move(text));
    }
  }
}

void Screen::grid(const Grid& grid) {
  std::size_t first_width = columns(grid.corner);
  for (const auto& row : grid.rows) first_width = std::max(first_width, columns(row.label));
  std::vector<std::string> heads = grid.columns;
  for (const Line& line : wrap(grid.caption, style_.width, Tone::faint)) put(paint(line));
  if (first_width + columns(join(heads, gap)) + gap.size() > style_.width) {
    std::vector<std::string> key;
    for (std::size_t index = 0; index < heads.size(); ++index) {
      key.push_back(fmt::format("{}={}", index + 1, heads[index]));
      heads[index] = std::to_string(index + 1);
    }
    for (const Line& line : wrap(join(key, " "), style_.width)) put(paint(line));
  }
  std::vector<std::size_t> widths;
  std::size_t used = first_width + gap.size();
  std::string top = grid.corner + padding(columns(grid.corner), first_width);
  for (std::size_t index = 0; index < heads.size(); ++index) {
    std::size_t width = columns(heads[index]);
    for (const auto& row : grid.rows) width = std::max(width, columns(row.cells[index].brief));
    widths.push_back(width);
    used += gap.size() + width;
    top.append(gap).append(heads[index]).append(padding(columns(heads[index]), width));
  }
  heading(top.substr(0, top.find_last_not_of(' ') + 1));
  for (const auto& row : grid.rows) {
    std::string text = row.label + padding(columns(row.label), first_width);
    for (std::size_t index = 0; index < widths.size(); ++index) {
      const Grid::Cell& cell = row.cells[index];
      text.append(gap)
          .append(paint(cell.brief, colour_of(cell)))
          .append(padding(columns(cell.brief), widths[index]));
    }
    // The field is shown even if the row then wraps. The probe is named only where there is room.
    const std::size_t room = std::max(style_.width, used + 24) - used;
    const std::string about = shorten(row.about, std::max<std::size_t>(room, 40));
    text.append(gap).append(about);
    if (about.empty()) text += paint(shorten(row.aside, room), colour_of(Tone::faint));
    if (!about.empty() && columns(about) + gap.size() + columns(row.aside) <= room)
      text.append(gap).append(paint(row.aside, colour_of(Tone::faint)));
    put(std::move(text));
  }
}

std::size_t label_width_for(std::span<const std::string> servers, std::size_t screen_width) {
  // The largest group that is common is all servers but one.
  std::size_t total = 0;
  std::size_t shortest = 100;
  for (const std::string& server : servers) {
    const std::size_t width = columns(one_line(server)) + 1;
    total += width;
    shortest = std::min(shortest, width);
  }
  const std::size_t wanted = servers.size() > 1 ? total - shortest - 1 : total;
  return std::clamp<std::size_t>(wanted, 12,
                                 std::max<std::size_t>(12, std::min<std::size_t>(screen_width / 4, 32)));
}

}  // namespace wireprobe
