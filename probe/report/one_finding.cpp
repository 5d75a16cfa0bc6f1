#include <fmt/format.h>

#include <algorithm>

#include "probe/report/report.hpp"
#include "probe/report/screen.hpp"
#include "probe/report/view/summary.hpp"
#include "probe/report/view/wording.hpp"

namespace wireprobe {
namespace {

std::string all_places(const Recording& recording, const Content& content) {
  std::vector<std::string> places;
  places.reserve(content.places.size());
  for (const Occurrence* place : content.places) places.push_back(place_words(recording, *place));
  places.erase(std::unique(places.begin(), places.end()), places.end());
  return join(places, "; ");
}

}  // namespace

std::string render_finding(const Report& report, const Finding& finding, TerminalStyle style) {
  constexpr std::size_t most_rows = 60;
  Screen screen{style, label_width_for(report.recording.servers, style.width)};
  const std::size_t width = screen.row_width();
  const CardRoom room{.frame = {width, most_rows}, .earlier_steps = 4, .whole_request_rows = most_rows};
  const std::vector<Content> contents = contents_of(report.recording, finding);
  screen.heading(one_line(finding.id),
                 fmt::format("{}: {} in {}", meaning_of(finding.kind), count_of(contents.size(), "content"),
                             count_of(finding.occurrences.size(), "place")));
  if (!finding.advice.empty())
    screen.row({"to silence", wrap(finding.advice, finding.advice.size() * 4, Tone::data)});
  if (!finding.why.empty()) screen.row({"why", wrap(finding.why, width)});
  for (const Content& content : contents) {
    Card card = place_card(report, {report, finding, content.first()}, room);
    card.title = fmt::format("content {}", &content - contents.data() + 1);
    if (content.first().accepted) card.subtitle += " (accepted)";
    if (content.places.size() > 1)
      card.extras.push_back({"places", wrap(all_places(report.recording, content), width)});
    screen.blank_line();
    screen.card(card);
  }
  return screen.take();
}

std::string render_accepted(const Report& report, std::span<const Finding* const> findings, bool everywhere,
                            TerminalStyle style) {
  Screen screen{style, 0};
  const std::size_t width = screen.row_width();
  for (const Finding* finding : findings) {
    const bool is_anywhere = everywhere || is_style(finding->kind);
    screen.heading(fmt::format(
        "accepted {} {}", one_line(finding->id),
        is_anywhere ? "wherever it shows" : "in " + count_of(finding->occurrences.size(), "place")));
    for (const Content& content : contents_of(report.recording, *finding)) {
      Lines lines = wrap(summary_of(report, content.first(), {width}), width);
      add_remark(lines, {where_words(report.recording, content, 3), Tone::faint}, width);
      screen.row({"", std::move(lines)});
    }
  }
  return screen.take();
}

}  // namespace wireprobe
