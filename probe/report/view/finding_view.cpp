#include "probe/report/view/finding_view.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "probe/model/text.hpp"
#include "probe/report/view/wording.hpp"

namespace wireprobe {
namespace {

const Transcript& sample_of(const Recording& recording, const Occurrence& place, const Group& group,
                            std::size_t member) {
  static const Transcript none;
  const auto& samples = recording.captures[place.probe][group.servers[member]].samples;
  return samples.empty() ? none : samples[std::min(group.sample(member), samples.size() - 1)];
}

GroupView view_group(const Report& report, const Occurrence& place, const Group& group) {
  const Recording& recording = report.recording;
  // One long reply can show many findings, so long replies are not compared again for each.
  constexpr std::size_t longest_compared = 0x4000;
  std::map<std::string, std::vector<std::size_t>> members_by_reply;
  std::vector<std::string> names;
  std::optional<std::size_t> reference;
  for (std::size_t member = 0; member < group.servers.size(); ++member) {
    const std::string& name = recording.servers[group.servers[member]];
    if (name == report.reference) reference = member;
    names.push_back(one_line(name) + (reference == member ? " (reference)" : ""));
    const Seen seen{sample_of(recording, place, group, member), place.step, place.conn};
    const Entry& entry = seen.entry();
    const bool compared = entry.bytes.size() <= longest_compared;
    members_by_reply[compared ? outcome_words(entry, true) + ':' + entry.bytes : name].push_back(member);
  }
  const auto commonest = std::ranges::max_element(members_by_reply, {}, [](const auto& alike) {
    return std::pair{alike.second.size(), ~alike.second.front()};
  });
  const std::size_t shown = reference.value_or(commonest->second.front());
  const Transcript& transcript = sample_of(recording, place, group, shown);
  GroupView view{.group = &group,
                 .who = join(names, " "),
                 .label = shorten(one_line(group.label.substr(0, 400)), 60),
                 .transcript = &transcript,
                 .seen = {transcript, place.step, place.conn}};
  if (shown < group.marks.size()) view.marks = group.marks[shown];
  const std::size_t size = view.seen.entry().bytes.size();
  for (Span& mark : view.marks) mark = {std::min(mark.begin, size), std::min(mark.end, size)};
  std::ranges::sort(view.marks);
  std::vector<std::string> asides;
  if (members_by_reply.size() > 1)
    asides.push_back("from " + one_line(recording.servers[group.servers[shown]]));
  if (group.sample(shown) > 0) asides.push_back(fmt::format("start {}", group.sample(shown) + 1));
  if (!asides.empty()) view.aside = "(" + join(asides, ", ") + ")";
  return view;
}

/// A mark that is too long to show is cut down to the parts in which it differs from the other groups'.
void narrow_long_marks(std::vector<GroupView>& groups) {
  constexpr std::size_t longest_kept = 60;
  constexpr std::size_t most_rivals = 6;
  std::vector<std::string_view> marked;
  for (const GroupView& group : groups) {
    if (!group.marks.empty()) marked.push_back(group.marks.front().of(group.seen.entry().bytes));
  }
  if (std::ranges::none_of(marked, [](std::string_view text) { return text.size() > longest_kept; })) return;
  marked.resize(std::min(marked.size(), most_rivals));
  for (GroupView& group : groups) {
    if (group.marks.empty()) continue;
    const Span whole = group.marks.front();
    const std::string_view own = whole.of(group.seen.entry().bytes);
    std::vector<Span> parts;
    for (const std::string_view rival : marked) {
      if (rival.data() == own.data() || rival == own) continue;
      const Span part = differing_part(own, rival);
      parts.push_back({whole.begin + part.begin, whole.begin + part.end});
    }
    if (parts.empty()) continue;
    parts.insert(parts.end(), group.marks.begin() + 1, group.marks.end());
    std::ranges::sort(parts);
    group.marks = std::move(parts);
  }
}

}  // namespace

std::span<const Entry> entries_of(const Transcript& transcript, std::size_t step) {
  const auto found = std::ranges::equal_range(transcript.entries, step, {}, &Entry::step);
  return {found.begin(), found.end()};
}

Seen::Seen(const Transcript& transcript, std::size_t step, const std::string& conn)
    : silence_{.step = step, .conn = conn} {
  const auto after = std::ranges::upper_bound(transcript.entries, step, {}, &Entry::step);
  const auto latest = std::find_if(std::make_reverse_iterator(after), transcript.entries.rend(),
                                   [&](const Entry& entry) { return entry.conn == conn; });
  if (latest == transcript.entries.rend()) return;
  if (latest->step == step) stored_ = &*latest;
  silence_.end = latest->end;
}

FindingView::FindingView(const Report& report, const Finding& finding)
    : finding(finding), place(finding.occurrences.front()), probe(report.recording.probes[place.probe]) {
  for (const Group& group : place.groups) {
    if (!group.servers.empty()) groups.push_back(view_group(report, place, group));
  }
  std::ranges::stable_partition(groups, [&](const GroupView& view) {
    return std::ranges::any_of(view.group->servers, [&](std::size_t server) {
      return report.recording.servers[server] == report.reference;
    });
  });
  narrow_long_marks(groups);
  opaque = probe.settings.protocol == "binary";
  for (const GroupView& group : groups) {
    const Entry& entry = group.seen.entry();
    const Entry& first = groups.front().seen.entry();
    opaque = opaque || is_opaque(entry.bytes, group.marks);
    endings_differ =
        endings_differ || entry.end != first.end || entry.datagrams.size() != first.datagrams.size();
  }
  endings_differ = endings_differ || finding.kind == Kind::disconnect;
}

Lines FindingView::reply(const GroupView& group, Frame frame) const {
  const Entry& entry = group.seen.entry();
  frame.hex = frame.hex || opaque;
  Lines lines = excerpt(entry.bytes, group.marks, frame);
  const std::string outcome = outcome_words(entry, endings_differ);
  std::string shown = outcome;
  for (const Line& line : lines) shown += text_of(line);
  add_remark(lines, {outcome, Tone::remark}, frame.width);
  // The label is worth its room only where neither the bytes nor the outcome say it already.
  const bool is_obvious = entry.bytes.empty() || shown.find(group.label) != std::string::npos;
  if (!is_obvious && !group.label.ends_with("…"))
    add_remark(lines, {"[" + group.label + "]", Tone::faint}, frame.width);
  add_remark(lines, {group.aside, Tone::faint}, frame.width);
  return lines;
}

std::vector<std::string> probes_of(const Recording& recording, const Finding& finding) {
  std::set<std::size_t> probes;
  for (const Occurrence& place : finding.occurrences) probes.insert(place.probe);
  std::vector<std::string> names;
  names.reserve(probes.size());
  for (const std::size_t probe : probes) names.push_back(recording.probes[probe].name);
  return names;
}

std::vector<std::string> server_names(const Recording& recording, std::span<const std::size_t> servers) {
  std::vector<std::string> names;
  names.reserve(servers.size());
  for (const std::size_t server : servers) names.push_back(recording.servers[server]);
  return names;
}

}  // namespace wireprobe
