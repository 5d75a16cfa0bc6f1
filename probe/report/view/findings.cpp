#include <fmt/format.h>

#include <algorithm>

#include "probe/report/view/document.hpp"
#include "probe/report/view/finding_view.hpp"
#include "probe/report/view/wording.hpp"

namespace wireprobe {
namespace {

std::string subject_words(const Finding& finding) {
  return shorten(one_line(finding.subject.substr(0, 400)), 60);
}

std::string place_words(const Report& report, const FindingView& view) {
  const Occurrence& place = view.place;
  std::string words = fmt::format("in {}, {}", one_line(view.probe.name), step_label(view.probe, place.step));
  if (!place.conn.empty() && place.conn != view.probe.steps[place.step].conn)
    words += " on " + one_line(place.conn);
  if (const std::size_t others = probes_of(report.recording, view.finding).size() - 1; others > 0) {
    words += ", and " + count_of(others, "more probe");
  }
  return words;
}

std::vector<Row> input_rows(const FindingView& view, Room room) {
  const std::size_t own = view.place.step;
  const std::size_t first = own - std::min(own, room.earlier_steps);
  std::vector<Row> rows;
  if (first > 0) rows.push_back({"", {{{"after " + count_of(first, "earlier step"), Tone::faint}}}});
  for (std::size_t step = first; step < own; ++step) {
    rows.push_back({step_label(view.probe, step),
                    describe_step(view.probe, step, {room.frame.width, room.earlier_rows})});
  }
  const bool sends = view.probe.steps[own].action == Action::send;
  rows.push_back(
      {sends ? "sent" : "client", describe_step(view.probe, own, {room.frame.width, 2 * room.frame.rows})});
  if (view.finding.kind == Kind::expectation) {
    rows.push_back({"expected", wrap(expectation_words(view.probe.steps[own]), room.frame.width)});
  }
  return rows;
}

Card finding_card(const Report& report, const FindingView& view, Room room, bool say_unconfirmed) {
  const Finding& finding = view.finding;
  Card card{.topic = finding.accepted ? Card::Topic::accepted : Card::Topic::finding,
            .title = one_line(finding.id),
            .subtitle = place_words(report, view),
            .input = input_rows(view, room),
            .finding = &finding};
  if (say_unconfirmed && !finding.confirmed) card.subtitle += " (not confirmed)";
  for (const GroupView& group : view.groups) card.rows.push_back({group.who, view.reply(group, room.frame)});
  if (!finding.subject.empty()) card.extras.push_back({"about", {{{subject_words(finding)}}}});
  if (!finding.advice.empty()) {
    card.extras.push_back({"to silence", wrap(finding.advice, finding.advice.size() * 4, Tone::data)});
  }
  if (finding.accepted) card.extras.push_back({"accepted", wrap(finding.why, room.frame.width)});
  return card;
}

/// A, B, ... Z, AA, AB, ...
std::string group_letters(std::size_t index) {
  const std::string last(1, static_cast<char>('A' + index % 26));
  return index < 26 ? last : group_letters(index / 26 - 1) + last;
}

Grid::GridRow grid_row(const Report& report, const FindingView& view,
                       const std::vector<std::size_t>& column_of) {
  const Finding& finding = view.finding;
  Grid::GridRow row{.label = one_line(finding.id),
                    .cells = {column_of.size(), {.brief = "-", .tone = Tone::faint}},
                    .aside = finding.accepted ? "accepted" : one_line(view.probe.name),
                    .finding = &finding};
  auto groups = finding.groups;
  std::ranges::stable_partition(groups, [&](const std::vector<std::size_t>& servers) {
    return std::ranges::count(server_names(report.recording, servers), report.reference) > 0;
  });
  for (std::size_t index = 0; index < groups.size(); ++index) {
    for (const std::size_t server : groups[index]) {
      row.cells[column_of[server]] = {.brief = group_letters(index), .group = index};
    }
  }
  for (const GroupView& group : view.groups) {
    for (const std::size_t server : group.group->servers) {
      std::string& detail = row.cells[column_of[server]].detail;
      detail = detail.empty() ? shorten(group.label, 28) : "varies";
    }
  }
  return row;
}

std::string headline(const Report& report, bool any_confirmed) {
  const auto& findings = report.comparison.findings;
  const std::size_t accepted = std::ranges::count_if(findings, &Finding::accepted);
  const std::size_t fresh = findings.size() - accepted;
  const std::string_view noun = accepted > 0 ? "new finding" : "finding";
  std::string words = fmt::format("{}, {}: {}", count_of(report.recording.servers.size(), "server"),
                                  count_of(report.recording.probes.size(), "probe"),
                                  fresh > 0 ? count_of(fresh, noun) : fmt::format("no {}s", noun));
  if (fresh > 0 && !any_confirmed) words += " (not confirmed)";
  if (accepted > 0) words += fmt::format(", {} accepted", accepted);
  return words;
}

}  // namespace

void describe_findings(const Report& report, Room room, Document& document) {
  const auto& findings = report.comparison.findings;
  const auto& servers = report.recording.servers;
  const bool any_confirmed = std::ranges::any_of(findings, &Finding::confirmed);
  document.headline = headline(report, any_confirmed);

  Grid& grid = document.grid;
  grid.caption = "In each row, servers with the same letter behave alike; a dash takes no part.";
  grid.corner = "finding";
  const std::size_t reference = std::ranges::find(servers, report.reference) - servers.begin();
  std::vector<std::size_t> column_of(servers.size());
  grid.columns.resize(servers.size());
  for (std::size_t server = 0; server < servers.size(); ++server) {
    const bool moves_right = server < reference && reference < servers.size();
    column_of[server] = server == reference ? 0 : server + (moves_right ? 1 : 0);
    grid.columns[column_of[server]] = one_line(servers[server]);
  }
  for (const bool accepted : {false, true}) {
    for (const Finding& finding : findings) {
      if (finding.accepted != accepted) continue;
      const FindingView view{report, finding};
      document.cards.push_back(finding_card(report, view, room, any_confirmed));
      grid.rows.push_back(grid_row(report, view, column_of));
    }
  }
}

}  // namespace wireprobe
