#include <fmt/format.h>

#include <algorithm>

#include "probe/model/text.hpp"
#include "probe/report/view/document.hpp"
#include "probe/report/view/finding_view.hpp"
#include "probe/report/view/sent.hpp"
#include "probe/report/view/summary.hpp"
#include "probe/report/view/wording.hpp"

namespace wireprobe {
namespace {

constexpr std::size_t most_other_contents = 4;
constexpr std::size_t most_other_fields = 8;
constexpr std::size_t most_probes_named = 3;

std::vector<Row> input_rows(const FindingView& view, CardRoom room) {
  const Transcript* transcript = view.groups.empty() ? nullptr : view.groups.front().transcript;
  const auto lines_of = [&](std::size_t step, std::size_t rows) {
    return describe_step(view.probe, step, {{room.frame.width, rows}, transcript, room.whole_request_rows});
  };
  const std::size_t own = view.place.step;
  const std::size_t first = own - std::min(own, room.earlier_steps);
  std::vector<Row> rows;
  if (first > 0) rows.push_back({"", {{{"after " + count_of(first, "earlier step"), Tone::faint}}}});
  for (std::size_t step = first; step < own; ++step)
    rows.push_back({step_label(view.probe, step), lines_of(step, room.earlier_rows)});
  const bool sends = view.probe.steps[own].action == Action::send;
  rows.push_back({sends ? "sent" : "client", lines_of(own, 2 * room.frame.rows)});
  if (view.place.kind == Kind::expectation) {
    rows.push_back({"expected", wrap(expectation_words(view.probe.steps[own]), room.frame.width)});
  }
  return rows;
}

Lines accepted_before(const Occurrence& place, std::size_t width) {
  Lines lines;
  for (const auto& [servers, did] : place.accepted_as) {
    const std::string who = shorten(one_line(join(servers, " ")), width / 2) + ": ";
    lines.push_back({{who}, {shorten(escape(did), width - columns(who)), Tone::data}});
  }
  return lines;
}

/// A line for each content but the one that the card shows, so that none of them is accepted unseen.
void add_other_contents(const Report& report, const FindingView& view, std::size_t width, Card& card) {
  const Finding& finding = view.finding;
  const std::vector<Content> contents = contents_of(report.recording, finding);
  Lines lines;
  auto same = probes_of(report.recording, contents.front().places);
  std::erase(same, view.probe.name);
  if (!same.empty()) lines = wrap(one_line("the same in " + listing(same, most_probes_named)), width);
  std::size_t listed = 0;
  std::size_t left_out = 0;
  std::size_t accepted = 0;
  for (const Content& content : std::span{contents}.subspan(1)) {
    if (content.first().accepted && !finding.accepted) {
      accepted += content.places.size();
    } else if (listed >= (content.repeats_field ? most_other_contents : most_other_fields)) {
      ++left_out;
    } else {
      ++listed;
      std::string summary = summary_of(report, content.first(), {width, &view.place});
      if (content.first().groups.size() > 2) summary = shorten(summary, width);
      Lines own = wrap(summary, width, Tone::data);
      add_remark(own, {where_words(report.recording, content, 2), Tone::faint}, width);
      std::ranges::move(own, std::back_inserter(lines));
    }
  }
  if (left_out > 0) {
    lines.push_back({{fmt::format("and {} more: wireprobe show {}", left_out, one_line(finding.id))}});
  }
  if (accepted > 0) lines.push_back({{"accepted in " + count_of(accepted, "other place"), Tone::faint}});
  if (!lines.empty()) card.extras.push_back({"also", std::move(lines)});
}

Card finding_card(const Report& report, const FindingView& view, CardRoom room, bool say_unconfirmed) {
  const Finding& finding = view.finding;
  Card card = place_card(report, view, room);
  if (const std::size_t others = probes_of(report.recording, finding).size() - 1; others > 0)
    card.subtitle += ", and " + count_of(others, "more probe");
  if (say_unconfirmed && !finding.confirmed) card.subtitle += " (not confirmed)";
  add_other_contents(report, view, room.frame.width, card);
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
                    .about = shorten(one_line(finding.subject.substr(0, 400)), 60),
                    .aside = finding.accepted ? "accepted" : "in " + one_line(view.probe.name),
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

Card place_card(const Report& report, const FindingView& view, CardRoom room) {
  const Finding& finding = view.finding;
  Card card{.topic = finding.accepted ? Card::Topic::accepted : Card::Topic::finding,
            .title = one_line(finding.id),
            .subtitle = "in " + place_words(report.recording, view.place),
            .summary = summary_of(report, view.place, {room.frame.width, &view.place}),
            .input = input_rows(view, room),
            .finding = &finding};
  for (const GroupView& group : view.groups) card.rows.push_back({group.who, view.reply(group, room.frame)});
  if (!view.place.accepted_as.empty())
    card.extras.push_back({"accepted was", accepted_before(view.place, room.frame.width)});
  return card;
}

void describe_findings(const Report& report, CardRoom room, Document& document) {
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
