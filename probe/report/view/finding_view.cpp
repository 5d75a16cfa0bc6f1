#include "probe/report/view/finding_view.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <map>

#include "probe/model/ascii.hpp"
#include "probe/model/text.hpp"
#include "probe/report/view/marks.hpp"
#include "probe/report/view/wording.hpp"

namespace wireprobe {
namespace {

GroupView view_member(const Recording& recording, const Occurrence& place, const Group& group,
                      std::size_t member) {
  const Transcript& transcript = sample_of(recording, place, group, member);
  GroupView view{.group = &group,
                 .member = member,
                 .transcript = &transcript,
                 .seen = {transcript, place.step, place.conn}};
  if (const Decoded* decoded = group.decoded_of(member)) {
    view.marks = decoded->marks;
  } else if (member < group.marks.size()) {
    view.marks = group.marks[member];
  }
  const std::size_t size = view.bytes().size();
  for (Span& mark : view.marks) mark = {std::min(mark.begin, size), std::min(mark.end, size)};
  std::ranges::sort(view.marks);
  if (place.kind == Kind::reply) view.marks = deciding_marks(view.bytes(), view.marks);
  return view;
}

/// The reference stands for its group, or else a server with the group's commonest reply.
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
  GroupView view = view_member(recording, place, group, reference.value_or(commonest->second.front()));
  view.who = join(names, " ");
  view.label = shorten(one_line(group.label.substr(0, 400)), 60);
  return view;
}

/// For these kinds, a reply's marks and its outcome say all that the group's label does.
bool is_told_by_the_row(Kind kind) {
  constexpr std::array kinds{Kind::crash,         Kind::hang,   Kind::reply,
                             Kind::message_order, Kind::timing, Kind::unstable};
  return std::ranges::count(kinds, kind) > 0;
}

/// Whether the label is just the marked bytes, in text or in hex, whatever stands between them.
bool quotes_marks(const GroupView& group) {
  const auto bare = [](std::string text) {
    std::erase_if(text, std::not_fn(is_alphanumeric));
    return text;
  };
  const std::string label = bare(group.label);
  std::string marked;
  for (const Span mark : group.marks) {
    if (marked.size() <= 2 * group.label.size())
      marked += mark.of(group.bytes()).substr(0, 2 * group.label.size() + 1);
  }
  return !marked.empty() && (bare(marked) == label || to_hex(marked) == label);
}

std::string text_of(const Lines& lines) {
  std::string text;
  for (const Line& line : lines) text += text_of(line);
  return text;
}

}  // namespace

std::span<const Entry> entries_of(const Transcript& transcript, std::size_t step) {
  const auto found = std::ranges::equal_range(transcript.entries, step, {}, &Entry::step);
  return {found.begin(), found.end()};
}

const Transcript& sample_of(const Recording& recording, const Occurrence& place, const Group& group,
                            std::size_t member) {
  static const Transcript none;
  const auto& samples = recording.captures[place.probe][group.servers[member]].samples;
  return samples.empty() ? none : samples[std::min(group.sample(member), samples.size() - 1)];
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

std::string_view GroupView::bytes() const {
  const Decoded* decoded = group->decoded_of(member);
  return decoded != nullptr ? *decoded->bytes : seen.entry().bytes;
}

FindingView::FindingView(const Report& report, const Finding& finding)
    : FindingView(report, finding, finding.occurrences.front()) {}

FindingView::FindingView(const Report& report, const Finding& finding, const Occurrence& place)
    : finding(finding), place(place), probe(report.recording.probes[place.probe]), report_(report) {
  for (const Group* group : groups_in_order(report, place))
    groups.push_back(view_group(report, place, *group));
  narrow_long_marks(groups);
  opaque_ = probe.settings.protocol == "binary";
  endings_differ_ = place.kind == Kind::disconnect;
  for (const GroupView& group : groups) {
    const Entry& entry = group.seen.entry();
    const Entry& first = groups.front().seen.entry();
    opaque_ = opaque_ || is_opaque(group.bytes(), group.marks);
    endings_differ_ =
        endings_differ_ || entry.end != first.end || entry.datagrams.size() != first.datagrams.size();
  }
}

Lines FindingView::marked_part(const GroupView& group, Frame frame) const {
  frame.hex = frame.hex || opaque_;
  // If the point is how a connection ends, the first line of a long reply is enough to tell what came before.
  static constexpr std::array<Span, 1> start{};
  const bool is_about_ending = place.kind == Kind::disconnect || place.kind == Kind::timing;
  return excerpt(group.bytes(),
                 is_about_ending && group.marks.empty() ? std::span<const Span>{start} : group.marks, frame);
}

/// Whose reply this is, if another server of the group would show something else.
std::string FindingView::aside(const GroupView& group, Frame frame) const {
  const Recording& recording = report_.recording;
  const auto shown_for = [&](std::size_t member) {
    const GroupView view = view_member(recording, place, *group.group, member);
    return text_of(marked_part(view, frame));
  };
  std::vector<std::string> words;
  if (group.group->decoded_of(group.member) != nullptr) words.emplace_back("decoded");
  if (const std::size_t members = group.group->servers.size(); members > 1) {
    const std::string first = shown_for(0);
    std::size_t alike = 1;
    while (alike < members && shown_for(alike) == first) ++alike;
    if (alike < members)
      words.push_back("from " + one_line(recording.servers[group.group->servers[group.member]]));
  }
  if (const std::size_t sample = group.group->sample(group.member);
      sample > 0 && place.kind == Kind::unstable)
    words.push_back(fmt::format("start {}", sample + 1));
  return words.empty() ? "" : "(" + join(words, ", ") + ")";
}

/// What is true of all the servers of a group besides their bytes, since the row names them all.
std::string FindingView::shared_outcome(const GroupView& group) const {
  const Entry& entry = group.seen.entry();
  std::string outcome = outcome_words(entry, endings_differ_);
  bool is_shared = true;
  Duration earliest = entry.after.value_or(Duration{});
  Duration latest = earliest;
  for (std::size_t member = 0; member < group.group->servers.size(); ++member) {
    const Seen other{sample_of(report_.recording, place, *group.group, member), place.step, place.conn};
    is_shared = is_shared && outcome_words(other.entry(), endings_differ_) == outcome;
    earliest = std::min(earliest, other.entry().after.value_or(Duration{}));
    latest = std::max(latest, other.entry().after.value_or(Duration{}));
  }
  if (!is_shared) outcome = entry.bytes.empty() ? "nothing" : "";
  if (place.kind != Kind::timing || latest == Duration{}) return outcome;
  return outcome + (outcome.empty() ? "" : " ") + delay_words(earliest, latest);
}

Lines FindingView::reply(const GroupView& group, Frame frame) const {
  const Entry& entry = group.seen.entry();
  Lines lines = marked_part(group, frame);
  // A line from the middle of a long reply says nothing about a field that is not there.
  constexpr std::size_t shortest_context = 12;
  const bool lacks_field = place.kind == Kind::value && !opaque_ && !group.marks.empty() && !lines.empty() &&
                           std::ranges::all_of(group.marks, [](Span mark) { return mark.size() == 0; });
  if (lacks_field && !group.label.empty() && text_of(lines).starts_with("…") && lines.size() == 1 &&
      columns(lines.front()) < shortest_context)
    lines.clear();
  const std::string outcome = shared_outcome(group);
  const std::string shown = text_of(lines) + outcome;
  if (lines.empty() && !entry.bytes.empty()) return {{{group.label, Tone::remark}}};
  add_remark(lines, {outcome, Tone::remark}, frame.width);
  // The label is worth its room only where it tells the groups apart, and the row does not say it already.
  const auto is_alike = [&](const GroupView& other) { return other.label == group.label; };
  const bool is_obvious = entry.bytes.empty() || is_told_by_the_row(place.kind) || group.label == "present" ||
                          is_opaque(group.group->label) || quotes_marks(group) ||
                          shown.find(group.label) != std::string::npos ||
                          (groups.size() > 1 && std::ranges::all_of(groups, is_alike));
  constexpr std::size_t longest_repeated = 40;
  if (!is_obvious && columns(group.label) <= longest_repeated)
    add_remark(lines, {"[" + group.label + "]", Tone::faint}, frame.width);
  add_remark(lines, {aside(group, frame), Tone::faint}, frame.width);
  return lines;
}

std::vector<std::string> server_names(const Recording& recording, std::span<const std::size_t> servers) {
  std::vector<std::string> names;
  names.reserve(servers.size());
  for (const std::size_t server : servers) names.push_back(recording.servers[server]);
  return names;
}

}  // namespace wireprobe
