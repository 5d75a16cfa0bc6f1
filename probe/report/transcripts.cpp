#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "probe/report/report.hpp"
#include "probe/report/screen.hpp"
#include "probe/report/view/finding_view.hpp"
#include "probe/report/view/sent.hpp"
#include "probe/report/view/wording.hpp"

namespace wireprobe {
namespace {

constexpr std::size_t most_rows = 200;
constexpr std::size_t narrowest_column = 30;

/// One thing that a connection saw in a step, and the servers that sent it.
struct Variant {
  Seen seen;
  std::vector<std::string> who;
};

std::string delay_of(const Entry& entry) {
  return entry.after ? delay_words(*entry.after, *entry.after) : "";
}

bool alike(const Entry& one, const Entry& other) {
  return one.bytes == other.bytes && one.datagrams == other.datagrams &&
         outcome_words(one, true) == outcome_words(other, true) && delay_of(one) == delay_of(other);
}

std::vector<std::string> connections_in(const std::vector<Capture>& captures, std::size_t step) {
  std::vector<std::string> connections;
  for (const Capture& capture : captures) {
    for (const Transcript& sample : capture.samples) {
      for (const Entry& entry : entries_of(sample, step)) {
        if (std::ranges::count(connections, entry.conn) == 0) connections.push_back(entry.conn);
      }
    }
  }
  return connections;
}

/// A later sample is listed only where it departs from the server's first.
std::vector<Variant> variants_of(const Recording& recording, std::size_t probe, std::size_t step,
                                 const std::string& conn) {
  std::vector<Variant> variants;
  for (std::size_t server = 0; server < recording.servers.size(); ++server) {
    const auto& samples = recording.captures[probe][server].samples;
    for (std::size_t sample = 0; sample < samples.size(); ++sample) {
      const Seen seen{samples[sample], step, conn};
      if (sample > 0 && alike(seen.entry(), Seen{samples[0], step, conn}.entry())) continue;
      auto found = std::ranges::find_if(
          variants, [&](const Variant& known) { return alike(known.seen.entry(), seen.entry()); });
      if (found == variants.end()) found = variants.insert(found, {seen});
      found->who.push_back(one_line(recording.servers[server]) +
                           (sample > 0 ? fmt::format(" (start {})", sample + 1) : ""));
    }
  }
  return variants;
}

/// One row, unless the servers were sent different bytes, such as the token that each had given out.
std::vector<Row> sent_rows(const Recording& recording, std::size_t index, std::size_t step,
                           std::size_t width) {
  const Probe& probe = recording.probes[index];
  std::vector<std::optional<Bytes>> payloads;
  std::vector<Row> rows;
  for (std::size_t server = 0; server < recording.servers.size(); ++server) {
    const auto& samples = recording.captures[index][server].samples;
    if (samples.empty()) continue;
    const Seen seen{samples.front(), step, probe.steps[step].conn};
    const std::size_t known = std::ranges::find(payloads, seen.entry().sent) - payloads.begin();
    if (known == payloads.size()) {
      payloads.push_back(seen.entry().sent);
      rows.push_back({"sent to", describe_step(probe, step, {{width, most_rows}, samples.data()})});
    }
    rows[known].label += " " + one_line(recording.servers[server]);
  }
  if (rows.empty()) rows.push_back({.lines = describe_step(probe, step, {{width, most_rows}})});
  if (rows.size() == 1) rows.front().label = probe.steps[step].action == Action::send ? "sent" : "client";
  return rows;
}

/// Each variant is marked against the first, and the first against the second.
std::vector<Row> variant_rows(const std::vector<Variant>& variants, const Probe& probe, std::size_t width) {
  const bool hex =
      probe.settings.protocol == "binary" ||
      std::ranges::any_of(variants, [](const Variant& each) { return is_opaque(each.seen.entry().bytes); });
  std::vector<Row> rows;
  for (const Variant& variant : variants) {
    const Entry& entry = variant.seen.entry();
    const Entry& rival = variants[rows.empty() ? 1 % variants.size() : 0].seen.entry();
    Lines lines = excerpt(entry.bytes, differing_parts(entry.bytes, rival.bytes), {width, most_rows, hex});
    add_remark(lines, {outcome_words(entry, entry.end != rival.end), Tone::remark}, width);
    add_remark(lines, {delay_of(entry), Tone::remark}, width);
    if (!entry.unmet.empty())
      add_remark(lines, {one_line("unmet: " + join(entry.unmet, ", ")), Tone::bad}, width);
    rows.push_back({join(variant.who, " "), std::move(lines)});
  }
  return rows;
}

}  // namespace

std::string render_transcripts(const Recording& recording, std::size_t index, TerminalStyle style) {
  const Probe& probe = recording.probes[index];
  Screen screen{style, label_width_for(recording.servers, style.width)};
  screen.heading(one_line(probe.name), one_line(probe.note));
  for (const Trouble& trouble : recording.trouble) {
    screen.blank_line();
    screen.card(trouble_card(trouble));
  }
  for (std::size_t step = 0; step < probe.steps.size(); ++step) {
    screen.blank_line();
    screen.heading(step_label(probe, step), probe.steps[step].compare ? "" : "not compared");
    for (const Row& row : sent_rows(recording, index, step, screen.row_width())) screen.row(row);
    for (const std::string& conn : connections_in(recording.captures[index], step)) {
      if (conn != probe.steps[step].conn) screen.heading("  on " + one_line(conn), {}, Tone::faint);
      const auto variants = variants_of(recording, index, step, conn);
      const std::size_t column = std::max<std::size_t>((style.width + 1) / variants.size(), 3) - 3;
      if (variants.size() > 1 && column >= narrowest_column) {
        screen.side_by_side(variant_rows(variants, probe, column), column);
      } else {
        for (const Row& row : variant_rows(variants, probe, screen.row_width())) screen.row(row);
      }
    }
  }
  return screen.take();
}

}  // namespace wireprobe
