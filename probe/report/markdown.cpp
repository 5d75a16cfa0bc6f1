#include <fmt/format.h>

#include <algorithm>

#include "probe/report/report.hpp"
#include "probe/report/screen.hpp"
#include "probe/report/view/wording.hpp"

namespace wireprobe {
namespace {

constexpr Frame frame{.width = 100, .rows = 16};

std::string backticks_around(std::string_view text, std::size_t least) {
  std::size_t run = 0;
  for (const char letter : text) {
    run = letter == '`' ? run + 1 : 0;
    least = std::max(least, run + 1);
  }
  return std::string(least, '`');
}

/// Besides Markdown's own signs, this covers what a forge turns into a mention, a link or a formula.
std::string prose(std::string_view text) {
  std::string out;
  for (const char letter : text) {
    if (letter == '<' || letter == '>' || letter == '&') {
      out += letter == '<' ? "&lt;" : letter == '>' ? "&gt;" : "&amp;";
      continue;
    }
    if (std::string_view{"\\`*_[]|~#@$!"}.find(letter) != std::string_view::npos) out += '\\';
    out += letter;
  }
  return out;
}

/// A code span for a table cell. Parsers disagree about a pipe after a backslash, so that one is spelt in
/// hex.
std::string code(std::string_view text) {
  std::string inner;
  for (const char letter : text) {
    inner += letter != '|' ? std::string_view{&letter, 1} : inner.ends_with('\\') ? "\\x7c" : "\\|";
  }
  const std::string fence = backticks_around(inner, 1);
  const bool padded =
      fence.size() > 1 || (inner.starts_with(' ') && inner.find_first_not_of(' ') != std::string::npos);
  return fmt::format("{0}{1}{2}{1}{0}", fence, padded ? " " : "", inner);
}

std::string block(std::string_view text, std::string_view language) {
  return fmt::format("{0}{1}\n{2}{0}\n\n", backticks_around(text, 3), language, text);
}

/// Marked bytes are bold, unless the whole line is marked.
std::string cell(const Lines& lines) {
  std::vector<std::string> parts;
  for (const Line& line : lines) {
    const bool has_unmarked = std::ranges::count(line, Tone::data, &Piece::tone) > 0;
    std::string& part = parts.emplace_back();
    for (const Piece& piece : line) {
      if (piece.tone == Tone::marked && has_unmarked) {
        part += "**" + code(piece.text) + "**";
      } else {
        part += piece.tone == Tone::data || piece.tone == Tone::marked ? code(piece.text) : prose(piece.text);
      }
    }
  }
  return join(parts, "<br>");
}

std::string table_row(const std::vector<std::string>& cells) { return "| " + join(cells, " | ") + " |\n"; }

std::string table_head(const std::vector<std::string>& cells) {
  return table_row(cells) + table_row(std::vector<std::string>(cells.size(), "---"));
}

std::string grid_table(const Grid& grid) {
  const bool has_findings = grid.rows.front().finding != nullptr;
  std::vector<std::string> head{grid.corner};
  if (has_findings) head.emplace_back("about");
  for (const std::string& column : grid.columns) head.push_back(prose(column));
  std::string out = table_head(head);
  for (const auto& row : grid.rows) {
    std::vector<std::string> cells{prose(row.label) +
                                   (row.finding != nullptr && row.finding->accepted ? " (accepted)" : "")};
    if (has_findings) cells.push_back(row.about.empty() ? prose(row.aside) : code(row.about));
    for (const Grid::Cell& each : row.cells) {
      cells.push_back(prose(each.brief) + (each.detail.empty() ? "" : " " + code(each.detail)));
    }
    out += table_row(cells);
  }
  return out + "\n" + grid.caption + "\n\n";
}

std::string rows_block(const std::vector<Row>& rows) {
  std::size_t label_width = 0;
  for (const Row& row : rows) label_width = std::max(label_width, columns(row.label));
  Screen screen{{}, label_width};
  for (const Row& row : rows) screen.row(row);
  return block(screen.take(), "text");
}

std::string card_section(const Report& report, const Card& card) {
  std::string out =
      fmt::format("## {}\n\n", prose(card.title + (card.subtitle.empty() ? "" : " " + card.subtitle)));
  if (card.topic == Card::Topic::trouble) return out + rows_block(card.rows);
  if (card.finding != nullptr) out += fmt::format("{}.\n\n", meaning_of(card.finding->kind));
  std::vector<Row> input = card.input;
  if (!card.summary.empty()) input.insert(input.begin(), {"about", wrap(card.summary, frame.width)});
  if (!input.empty()) out += rows_block(input);
  out += card.finding != nullptr                  ? table_head({"server", "answer"})
         : card.topic == Card::Topic::survivors   ? table_head({"place", "change"})
         : card.topic == Card::Topic::failed_case ? table_head({"codec", "output"})
                                                  : table_head({"item", "detail"});
  for (const Row& row : card.rows) out += table_row({prose(row.label), cell(row.lines)});
  out += "\n";
  if (!card.extras.empty()) out += rows_block(card.extras);
  if (card.finding != nullptr && !report.rerun.empty()) {
    out += "To reproduce:\n\n" + block(rerun_command(report, *card.finding) + "\n", "sh");
  }
  return out;
}

}  // namespace

std::string render_markdown(const Report& report) {
  const Document document =
      describe(report, {.frame = frame, .earlier_steps = 20, .earlier_rows = 16, .whole_request_rows = 8});
  std::string out = fmt::format("# wireprobe: {}\n\n", prose(document.headline));
  if (!document.grid.rows.empty()) out += grid_table(document.grid);
  for (const Card& card : document.cards) out += card_section(report, card);
  if (report.job != Report::Job::compare && !report.rerun.empty()) {
    out += "To reproduce:\n\n" + block(shell_command(report.rerun) + "\n", "sh");
  }
  out.pop_back();
  return out;
}

}  // namespace wireprobe
