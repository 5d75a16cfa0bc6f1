#include "probe/report/view/contents.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "diff/accepting.hpp"
#include "probe/model/ascii.hpp"
#include "probe/model/text.hpp"
#include "probe/report/view/finding_view.hpp"
#include "probe/report/view/wording.hpp"

namespace wireprobe {
namespace {

/// The bytes that a server of a group sent, or what they decode to, and the marks in them.
std::pair<std::string_view, std::span<const Span>> marked_bytes(const Recording& recording,
                                                                const Occurrence& place, const Group& group,
                                                                std::size_t member = 0) {
  if (const Decoded* decoded = group.decoded_of(member)) return {*decoded->bytes, decoded->marks};
  if (member >= group.marks.size()) return {};
  for (const Entry& entry : entries_of(sample_of(recording, place, group, member), place.step)) {
    if (entry.conn == place.conn) return {entry.bytes, group.marks[member]};
  }
  return {};
}

std::string_view first_marked(const Recording& recording, const Occurrence& place, const Group& group,
                              std::size_t member = 0) {
  const auto [bytes, marks] = marked_bytes(recording, place, group, member);
  return marks.empty() || marks.front().end > bytes.size() ? std::string_view{} : marks.front().of(bytes);
}

/// The message that sets a group apart, or the first line of a long one, if all its servers send the same.
std::string_view common_line(const Recording& recording, const Occurrence& place, const Group& group) {
  const auto line_of = [&](std::size_t member) {
    const std::string_view marked = first_marked(recording, place, group, member);
    if (is_opaque(marked)) return std::string_view{};
    constexpr std::size_t short_message = 40;
    return marked.substr(0, marked.size() <= short_message ? marked.find_last_not_of("\r\n") + 1
                                                           : marked.find_first_of("\r\n"));
  };
  const std::string_view line = line_of(0);
  for (std::size_t member = 1; member < group.servers.size(); ++member) {
    if (line_of(member) != line) return {};
  }
  return line;
}

/// What a group does, in raw bytes: its label, or what it marks where that says more.
std::string_view words_of(const Recording& recording, const Occurrence& place, const Group& group) {
  const std::string_view marked = first_marked(recording, place, group);
  if (marked.empty() || place.amid_noise) return group.label;
  // A label holds only the start of a long value.
  constexpr std::size_t long_start = 100;
  if (marked.size() > long_start && group.label.starts_with(marked.substr(0, long_start))) return marked;
  // "failure" says less than the message does, and "404" says enough.
  const bool names_only_outcome = (place.kind == Kind::reply || place.kind == Kind::expectation) &&
                                  std::ranges::none_of(group.label, is_digit);
  const std::string_view line = names_only_outcome ? common_line(recording, place, group) : "";
  return line.empty() ? group.label : line;
}

/// Where a field differs in several elements of a list, the label has only the first value.
std::vector<std::string_view> further_values(const Recording& recording, const Occurrence& place,
                                             const Group& group) {
  const auto [bytes, marks] = marked_bytes(recording, place, group);
  if (marks.size() < 2 || place.whole_reply || is_style(place.kind) || marks.front().of(bytes) != group.label)
    return {};
  std::vector<std::string_view> values;
  for (const Span mark : marks.subspan(1)) values.push_back(mark.of(bytes));
  if (std::ranges::count(values, group.label) == std::ssize(values)) values.clear();
  return values;
}

/// Visible text, or else hex: "90 03 00 01".
std::string readable(std::string_view bytes, bool as_hex) {
  if (!as_hex) return one_line(bytes);
  std::string text;
  for (const char& byte : bytes) text.append(text.empty() ? "" : " ").append(to_hex({&byte, 1}));
  return text;
}

/// Cuts off the start and the end that all texts share, up to a word or two of them.
std::vector<std::string> narrowed(const std::vector<std::string_view>& texts, std::size_t width) {
  const bool as_hex = std::ranges::any_of(texts, [](std::string_view text) { return is_opaque(text); });
  const std::size_t context = as_hex ? 2 : 12;
  std::size_t head = SIZE_MAX;
  std::size_t tail = SIZE_MAX;
  bool all_fit = true;
  for (const std::string_view text : texts) {
    all_fit = all_fit && text.size() * (as_hex ? 3 : 1) <= width;
    if (text.data() == texts.front().data()) continue;
    const Span part = differing_part(text, texts.front());
    head = std::min(head, part.begin);
    tail = std::min(tail, text.size() - part.end);
  }
  head = all_fit || head == SIZE_MAX || head < 2 * context ? 0 : head - context;
  tail = all_fit || tail == SIZE_MAX || tail < 2 * context ? 0 : tail - context;
  std::vector<std::string> shown;
  for (const std::string_view text : texts) {
    const std::string_view kept = text.substr(head, std::min(text.size() - head - tail, 4 * width));
    shown.push_back(shorten(
        (head > 0 ? "…" : "") +
            readable(kept, as_hex && (is_opaque(text) || text.size() <= 2 || one_line(kept) != kept)) +
            (tail > 0 ? "…" : ""),
        width));
  }
  return shown;
}

/// The room for each long text, if the short ones take only what they need.
std::size_t fair_share(std::vector<std::string_view> texts, std::size_t room) {
  std::ranges::sort(texts, {}, &std::string_view::size);
  for (std::size_t left = texts.size(); left > 1; --left) {
    const std::size_t needed = one_line(texts[texts.size() - left].substr(0, room)).size();
    if (needed * left > room) return room / left;
    room -= needed;
  }
  return room;
}

/// The servers that stand in more than one group.
std::string those_who_vary(const Recording& recording, const Occurrence& place) {
  std::map<std::size_t, std::size_t> counts;
  for (const Group& group : place.groups) {
    for (const std::size_t server : group.servers) ++counts[server];
  }
  std::vector<std::string> names;
  for (const auto& [server, count] : counts) {
    if (count > 1) names.push_back(recording.servers[server]);
  }
  return one_line(listing(names));
}

/// Whether the reader can tell whose each value is from the rows of the other place.
bool is_grouped_alike(const Occurrence& one, const Occurrence& other) {
  return std::ranges::equal(one.groups, other.groups, [](const Group& left, const Group& right) {
    return std::ranges::includes(right.servers, left.servers);
  });
}

/// Equal for places with the same content, even if some servers take no part in one of them.
Bytes key_of(const Recording& recording, const Occurrence& place, const std::vector<std::size_t>& party_of) {
  std::set<std::pair<std::size_t, Bytes>> deeds;
  for (const Group& group : place.groups) {
    if (group.servers.empty()) continue;
    Bytes did =
        stable_hash(is_style(place.kind) || place.kind == Kind::unstable ? group.gist
                                                                         : words_of(recording, place, group));
    for (const std::string_view value : further_values(recording, place, group))
      did = stable_hash(did.append(value));
    deeds.emplace(party_of[group.servers.front()], std::move(did));
  }
  Bytes key = fmt::format("{} {} {}", place.accepted, name_of(place.kind), without_indexes(place.subject));
  for (const auto& [party, did] : deeds) key += fmt::format("\n{} {}", party, did);
  return key;
}

}  // namespace

std::vector<Content> contents_of(const Recording& recording, const Finding& finding) {
  if (finding.occurrences.size() == 1) return {{{finding.occurrences.data()}}};
  std::vector<std::size_t> party_of(recording.servers.size());
  for (std::size_t party = 0; party < finding.groups.size(); ++party) {
    for (const std::size_t server : finding.groups[party]) party_of[server] = party;
  }
  std::vector<Content> contents;
  std::map<Bytes, std::size_t> by_key;
  for (const Occurrence& place : finding.occurrences) {
    const auto [known, is_new] = by_key.try_emplace(key_of(recording, place, party_of), contents.size());
    (is_new ? contents.emplace_back() : contents[known->second]).places.push_back(&place);
  }
  std::set<std::pair<Kind, Bytes>> fields;
  for (Content& content : contents)
    content.repeats_field =
        !fields.emplace(content.first().kind, without_indexes(content.first().subject)).second;
  std::ranges::stable_sort(contents.begin() + 1, contents.end(), {}, [](const Content& content) {
    return std::pair{content.first().accepted, content.repeats_field};
  });
  return contents;
}

std::vector<const Group*> groups_in_order(const Report& report, const Occurrence& place) {
  std::vector<const Group*> groups;
  for (const Group& group : place.groups) {
    if (!group.servers.empty()) groups.push_back(&group);
  }
  std::ranges::stable_partition(groups, [&](const Group* group) {
    return std::ranges::any_of(group->servers, [&](std::size_t server) {
      return report.recording.servers[server] == report.reference;
    });
  });
  return groups;
}

std::string summary_of(const Report& report, const Occurrence& place, SummaryStyle style) {
  constexpr std::size_t most_groups = 6;
  constexpr std::size_t narrowest = 36;
  constexpr std::string_view against = " against ";
  const Recording& recording = report.recording;
  auto groups = groups_in_order(report, place);
  const std::size_t left_out = groups.size() - std::min(groups.size(), most_groups);
  groups.resize(groups.size() - left_out);
  const std::string subject = shorten(one_line(place.subject.substr(0, 400)), 100);
  if (const std::string who = those_who_vary(recording, place); place.kind == Kind::unstable && !who.empty())
    return fmt::format("{} varies on {}", subject.empty() ? "the reply" : subject, who);
  std::vector<std::string_view> texts;
  texts.reserve(groups.size());
  const bool has_rows =
      style.beside == &place && (place.kind == Kind::reply || place.kind == Kind::expectation);
  for (const Group* group : groups)
    texts.push_back(has_rows ? std::string_view{group->label} : words_of(recording, place, *group));
  if (std::ranges::all_of(texts, &std::string_view::empty)) return subject;

  const std::size_t taken =
      std::min(style.width, columns(subject) + 2 + against.size() * (groups.size() - 1));
  const std::size_t share =
      std::max(fair_share(texts, style.width - taken), groups.size() > 2 ? 24 : narrowest);
  std::vector<std::string> parts = narrowed(texts, share);
  for (std::size_t index = 0; index < groups.size(); ++index) {
    // A label that is not the bytes themselves has been chosen to be read whole.
    const std::string& label = groups[index]->label;
    const bool is_quotation = first_marked(recording, place, *groups[index]) == label;
    if (texts[index].data() == label.data() && !is_quotation && !is_opaque(label))
      parts[index] = shorten(one_line(label), 120);
    if (texts[index].empty()) parts[index] = "empty";
    std::vector<std::string> values{parts[index]};
    for (const std::string_view value : further_values(recording, place, *groups[index]))
      values.push_back(shorten(one_line(value.substr(0, 4 * share)), share));
    parts[index] = values.size() > 4 ? listing(values, 4) : join(values, ", ");
    if (style.beside == nullptr || !is_grouped_alike(place, *style.beside))
      parts[index] += " (" + one_line(join(server_names(recording, groups[index]->servers), " ")) + ")";
  }
  if (left_out > 0) parts.push_back(fmt::format("{} more", left_out));
  return (subject.empty() ? "" : subject + ": ") + join(parts, against);
}

std::string place_words(const Recording& recording, const Occurrence& place) {
  const Probe& probe = recording.probes[place.probe];
  const bool is_elsewhere = !place.conn.empty() && place.conn != probe.steps[place.step].conn;
  return one_line(fmt::format("{}, {}{}", probe.name, step_label(probe, place.step),
                              is_elsewhere ? " on " + place.conn : ""));
}

std::string where_words(const Recording& recording, const Content& content, std::size_t most_probes) {
  if (content.places.size() == 1) return "in " + place_words(recording, content.first());
  const std::vector<std::string> probes = probes_of(recording, content.places);
  if (probes.size() == 1)
    return one_line(fmt::format("in {} steps of {}", content.places.size(), probes.front()));
  return one_line("in " + listing(probes, most_probes));
}

std::vector<std::string> probes_of(const Recording& recording, const std::vector<const Occurrence*>& places) {
  std::set<std::size_t> probes;
  for (const Occurrence* place : places) probes.insert(place->probe);
  std::vector<std::string> names;
  names.reserve(probes.size());
  for (const std::size_t probe : probes) names.push_back(recording.probes[probe].name);
  return names;
}

std::vector<std::string> probes_of(const Recording& recording, const Finding& finding) {
  std::vector<const Occurrence*> places;
  places.reserve(finding.occurrences.size());
  for (const Occurrence& place : finding.occurrences) places.push_back(&place);
  return probes_of(recording, places);
}

}  // namespace wireprobe
