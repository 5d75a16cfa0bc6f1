#include <fmt/format.h>

#include <algorithm>

#include "probe/model/text.hpp"
#include "probe/report/report.hpp"
#include "probe/report/view/document.hpp"
#include "probe/report/view/finding_view.hpp"
#include "probe/report/view/sent.hpp"
#include "probe/report/view/wording.hpp"

namespace wireprobe {
namespace {

constexpr std::string_view style_sheet =
#include "report.css.inc"
    ;
constexpr std::string_view filter_script =
#include "filter.js.inc"
    ;

constexpr std::size_t page_width = 132;  // In characters, shared by a finding's columns.
constexpr std::size_t earlier_steps = 6;
constexpr std::size_t later_steps = 2;
constexpr std::size_t whole_request_rows = 4;

/// Safe in an element and in a quoted attribute.
std::string html(std::string_view text) {
  std::string out;
  for (const char letter : text) {
    switch (letter) {
      case '&': out += "&amp;"; break;
      case '<': out += "&lt;"; break;
      case '>': out += "&gt;"; break;
      case '"': out += "&quot;"; break;
      default: out += letter;
    }
  }
  return out;
}

std::string_view class_of(Tone tone) {
  switch (tone) {
    case Tone::plain: return "plain";
    case Tone::data: return "data";
    case Tone::marked: return "marked";
    case Tone::faint: return "faint";
    case Tone::remark: return "remark";
    case Tone::good: return "good";
    case Tone::bad: return "bad";
  }
  return "";
}

std::string_view class_of(Card::Topic topic) {
  switch (topic) {
    case Card::Topic::trouble: return "trouble";
    case Card::Topic::finding: return "finding";
    case Card::Topic::accepted: return "accepted";
    case Card::Topic::failed_case: return "failed-case";
    case Card::Topic::survivors: return "survivors";
    case Card::Topic::verdict: return "verdict";
    case Card::Topic::notes:
    case Card::Topic::waits: return "notes";
  }
  return "";
}

std::string preformatted(const Lines& lines, std::string_view classes) {
  std::string out = fmt::format(R"(<pre class="{}">)", classes);
  for (const Line& line : lines) {
    if (&line != lines.data()) out += '\n';
    for (const Piece& piece : line) {
      out += piece.tone == Tone::marked ? fmt::format("<mark>{}</mark>", html(piece.text))
             : piece.tone == Tone::data
                 ? html(piece.text)
                 : fmt::format(R"(<span class="{}">{}</span>)", class_of(piece.tone), html(piece.text));
    }
  }
  return out + "</pre>";
}

/// The same bytes twice, for the style sheet to show one of.
template <typename Layout>
std::string text_and_hex(Frame frame, Layout layout) {
  return preformatted(layout(frame), "as-text") +
         preformatted(layout(Frame{frame.width, frame.rows * 2, true}), "as-hex");
}

std::string rows_table(const std::vector<const Row*>& rows) {
  if (rows.empty()) return "";
  std::string out = R"(<table class="rows">)";
  for (const Row* row : rows) {
    out +=
        fmt::format("<tr><th>{}</th><td>{}</td></tr>\n", html(row->label), preformatted(row->lines, "row"));
  }
  return out + "</table>\n";
}

std::string reply_cell(const FindingView& view, const GroupView& group, std::size_t step, std::size_t width) {
  const std::string& own_conn = view.probe.steps[step].conn;
  const auto heading = [&](const std::string& conn) {
    return conn == own_conn ? "" : fmt::format("<small>on {}</small>", html(one_line(conn)));
  };
  const bool is_place = step == view.place.step;
  std::string out;
  if (is_place) {
    out += heading(view.place.conn) +
           text_and_hex({width, 24}, [&](Frame frame) { return view.reply(group, frame); });
  }
  const auto entries = entries_of(*group.transcript, step);
  for (const Entry& entry : entries.first(std::min<std::size_t>(entries.size(), 6))) {
    if (is_place && entry.conn == view.place.conn) continue;
    out += is_place ? fmt::format("<small>on {}</small>", html(one_line(entry.conn))) : heading(entry.conn);
    out += text_and_hex({width, 4}, [&](Frame frame) {
      Lines lines = excerpt(entry.bytes, {}, frame);
      add_remark(lines, {outcome_words(entry, false), Tone::remark}, width);
      return lines;
    });
  }
  return "<td>" + out + "</td>";
}

/// The steps around the finding, with a column for each group.
std::string transcript_table(const FindingView& view) {
  const std::size_t count = std::max<std::size_t>(view.groups.size(), 1);
  const std::size_t width = std::max<std::size_t>(page_width / count - 3, 44);
  std::string out = R"(<div class="scroll"><table class="transcript"><thead><tr><td></td>)";
  for (const GroupView& group : view.groups) out += fmt::format("<th>{}</th>", html(group.who));
  out += "</tr></thead>\n";
  const std::size_t own = view.place.step;
  const std::size_t first = own - std::min(own, earlier_steps);
  const std::size_t end = std::min(own + 1 + later_steps, view.probe.steps.size());
  const auto left_out = [&](std::size_t steps, std::string_view noun) {
    if (steps == 0) return;
    out += fmt::format(R"(<tbody><tr><td></td><td class="faint" colspan="{}">{}</td></tr></tbody>)", count,
                       count_of(steps, noun));
  };
  const Transcript* transcript = view.groups.empty() ? nullptr : view.groups.front().transcript;
  left_out(first, "earlier step");
  for (std::size_t step = first; step < end; ++step) {
    const std::string sent = text_and_hex({page_width - 8, step == own ? 12U : 4U}, [&](Frame frame) {
      return describe_step(view.probe, step, {frame, transcript, whole_request_rows});
    });
    out += fmt::format(
        R"(<tbody class="{}"><tr class="sent"><th rowspan="2">{}</th><td colspan="{}">{}</td></tr><tr>)",
        step == own ? "place" : "context", step_label(view.probe, step), count, sent);
    for (const GroupView& group : view.groups) out += reply_cell(view, group, step, width);
    out += "</tr></tbody>\n";
  }
  left_out(view.probe.steps.size() - end, "later step");
  return out + "</table></div>\n";
}

std::string finding_body(const Report& report, const Card& card) {
  const FindingView view{report, *card.finding};
  std::vector<Row> facts = card.extras;
  if (view.place.kind == Kind::expectation) facts.insert(facts.begin(), card.input.back());
  if (!view.probe.note.empty()) facts.push_back({"note", wrap(view.probe.note, page_width)});
  if (const auto probes = probes_of(report.recording, view.finding); probes.size() > 1) {
    facts.push_back({"probes", wrap(one_line(listing(probes, 50)), page_width - 16)});
  }
  if (!report.rerun.empty())
    facts.push_back({"reproduce", {{{rerun_command(report, view.finding), Tone::data}}}});
  return fmt::format("<p><code>{}</code> {}.</p>\n", html(card.summary), meaning_of(view.place.kind)) +
         transcript_table(view) + rows_table(all_rows({.rows = facts}));
}

std::string card_section(const Report& report, const Card& card) {
  const bool is_finding = card.finding != nullptr;
  return fmt::format("<section class=\"{}\"{}>\n<h2>{} <small>{}</small></h2>\n{}</section>\n",
                     class_of(card.topic), is_finding ? fmt::format(R"( id="{}")", html(card.title)) : "",
                     html(card.title), html(card.subtitle),
                     is_finding ? finding_body(report, card) : rows_table(all_rows(card)));
}

std::string grid_table(const Grid& grid) {
  if (grid.rows.empty()) return "";
  std::string out =
      fmt::format(R"(<div class="scroll"><table class="grid"><caption>{}</caption><thead><tr><th>{}</th>)",
                  html(grid.caption), html(grid.corner));
  if (grid.rows.front().finding != nullptr) out += "<th>about</th>";
  for (const std::string& column : grid.columns) out += fmt::format("<th>{}</th>", html(column));
  out += "</tr></thead><tbody>\n";
  for (const auto& row : grid.rows) {
    out +=
        row.finding == nullptr
            ? fmt::format("<tr><th>{}</th>", html(row.label))
            : fmt::format(
                  R"(<tr data-finding="{0}"><th><a href="#{0}">{0}</a></th><th><code>{1}</code> <small>{2}</small></th>)",
                  html(row.label), html(row.about), html(row.aside));
    for (const Grid::Cell& cell : row.cells) {
      const std::string colour = !cell.group        ? std::string{class_of(cell.tone)}
                                 : *cell.group == 0 ? "group-0"
                                                    : fmt::format("group-{}", (*cell.group - 1) % 4 + 1);
      out += fmt::format(R"(<td class="{}"><b>{}</b> {}</td>)", colour, html(cell.brief), html(cell.detail));
    }
    out += "</tr>\n";
  }
  return out + "</tbody></table></div>\n";
}

}  // namespace

std::string render_html(const Report& report) {
  const Document document =
      describe(report, {.frame = {.width = page_width - 24, .rows = 16}, .earlier_steps = 0});
  std::string out = fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>wireprobe: {0}</title>
<style>
{1}</style>
</head>
<body class="status-{2}">
<header>
<h1><span>wireprobe</span> {0}</h1>
<input id="filter" type="search" placeholder="Filter by id, probe or bytes" aria-label="Filter" hidden>
<fieldset aria-label="Show bytes as"{3}>
<label><input type="radio" name="bytes" id="text" checked> text</label>
<label><input type="radio" name="bytes" id="hex"> hex</label>
</fieldset>
</header>
<main>
)",
                                html(document.headline), style_sheet, exit_status(report),
                                report.comparison.findings.empty() ? " hidden" : "");
  const auto is_trouble = [](const Card& card) { return card.topic == Card::Topic::trouble; };
  const auto after_trouble = std::ranges::find_if_not(document.cards, is_trouble);
  for (auto card = document.cards.begin(); card != after_trouble; ++card) out += card_section(report, *card);
  out += grid_table(document.grid);
  out += "<p id=\"no-match\" hidden>Nothing matches the filter.</p>\n";
  for (auto card = after_trouble; card != document.cards.end(); ++card) out += card_section(report, *card);
  return out.append("</main>\n<script>\n").append(filter_script).append("</script>\n</body>\n</html>\n");
}

}  // namespace wireprobe
