#include "probe/report/view/group_words.hpp"

#include <algorithm>

#include "probe/model/ascii.hpp"
#include "probe/report/view/finding_view.hpp"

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

}  // namespace

std::string_view first_marked(const Recording& recording, const Occurrence& place, const Group& group,
                              std::size_t member) {
  const auto [bytes, marks] = marked_bytes(recording, place, group, member);
  return marks.empty() || marks.front().end > bytes.size() ? std::string_view{} : marks.front().of(bytes);
}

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

}  // namespace wireprobe
