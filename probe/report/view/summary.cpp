#include "probe/report/view/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "probe/model/text.hpp"
#include "probe/report/view/finding_view.hpp"
#include "probe/report/view/group_words.hpp"
#include "probe/report/view/wording.hpp"

namespace wireprobe {
namespace {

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

}  // namespace

std::string summary_of(const Report& report, const Occurrence& place, SummaryStyle style) {
  constexpr std::size_t most_groups = 6;
  constexpr std::size_t narrowest = 36;
  constexpr std::string_view against = " against ";
  const Recording& recording = report.recording;
  auto groups = groups_in_order(report, place);
  const std::size_t left_out = groups.size() - std::min(groups.size(), most_groups);
  groups.resize(groups.size() - left_out);
  std::string subject = shorten(one_line(place.subject.substr(0, 400)), 100);
  if (const std::string who = those_who_vary(recording, place); place.kind == Kind::unstable && !who.empty())
    return fmt::format("{} varies on {}", subject.empty() ? "the reply" : subject, who);
  std::vector<std::string_view> texts;
  texts.reserve(groups.size());
  const bool has_rows =
      style.beside == &place && (place.kind == Kind::reply || place.kind == Kind::expectation);
  for (const Group* group : groups) texts.push_back(words_of(recording, place, *group));
  const auto is_short_quotation = [&](const Group* group) {
    const std::string_view words = words_of(recording, place, *group);
    return words.size() <= narrowest && words != group->label;
  };
  if (has_rows && !std::ranges::all_of(groups, is_short_quotation))
    std::ranges::transform(groups, texts.begin(),
                           [](const Group* group) { return std::string_view{group->label}; });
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

}  // namespace wireprobe
