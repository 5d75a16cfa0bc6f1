#include "probe/report/view/marks.hpp"

#include <algorithm>

#include "probe/model/ascii.hpp"
#include "probe/protocol/conversation.hpp"

namespace wireprobe {
namespace {

/// The verdict to the end of its word, so `-ERR` and not just its sign; or else the first line.
Span decisive_part(const Message& message, std::string_view reply) {
  const Span whole = message.root.extent;
  Span part = message.verdict;
  if (part.size() == 0)
    return {whole.begin, std::clamp(reply.find_first_of("\r\n", whole.begin), whole.begin + 1, whole.end)};
  while (part.end < whole.end && is_alphanumeric(reply[part.end])) ++part.end;
  return part;
}

/// A long word, such as a token, is not marked whole: its differing part is what one looks for.
Span to_whole_words(Span part, std::string_view text) {
  constexpr std::size_t longest_word = 16;
  Span word = part;
  const auto is_in_word = [&](std::size_t at) { return at < text.size() && is_alphanumeric(text[at]); };
  const auto cuts_word = [&](std::size_t at) { return at > 0 && is_in_word(at - 1) && is_in_word(at); };
  while (cuts_word(word.begin) && part.begin - word.begin < longest_word) --word.begin;
  while (cuts_word(word.end) && word.end - part.end < longest_word) ++word.end;
  return cuts_word(word.begin) || cuts_word(word.end) ? part : word;
}

}  // namespace

std::vector<Span> deciding_marks(std::string_view reply, const std::vector<Span>& marks) {
  constexpr std::size_t longest_read = 1 << 20;
  if (reply.empty() || reply.size() > longest_read || is_opaque(reply)) return marks;
  const Reply dissected = dissect_reply(Bytes{reply});
  const std::vector<Message>& messages = dissected.messages;
  const auto start_of = [](const Message& message) { return message.root.extent.begin; };
  std::vector<Span> deciding;
  for (const Span mark : marks) {
    if (mark.size() == 0) continue;
    auto next = std::ranges::lower_bound(messages, mark.begin, {}, start_of);
    if (next == messages.end() || start_of(*next) != mark.begin) deciding.push_back(mark);
    for (; next != messages.end() && start_of(*next) < mark.end; ++next) {
      if (start_of(*next) > mark.begin && next->verdict.size() == 0) continue;
      const Span part = decisive_part(*next, reply);
      deciding.push_back(part.end <= mark.end ? part : mark);
    }
  }
  if (deciding.empty() && !messages.empty()) return {{start_of(messages.back()), start_of(messages.back())}};
  std::ranges::sort(deciding);
  return deciding;
}

void narrow_long_marks(std::vector<GroupView>& groups) {
  constexpr std::size_t longest_kept = 30;
  constexpr std::size_t most_rivals = 6;
  std::vector<std::string_view> marked;
  for (const GroupView& group : groups) {
    if (!group.marks.empty()) marked.push_back(group.marks.front().of(group.bytes()));
  }
  if (std::ranges::none_of(marked, [](std::string_view text) { return text.size() > longest_kept; })) return;
  marked.resize(std::min(marked.size(), most_rivals));
  for (GroupView& group : groups) {
    if (group.marks.empty()) continue;
    const Span whole = group.marks.front();
    const std::string_view own = whole.of(group.bytes());
    std::vector<Span> parts;
    for (const std::string_view rival : marked) {
      if (rival.data() == own.data() || rival == own) continue;
      const Span part = to_whole_words(differing_part(own, rival), own);
      parts.push_back({whole.begin + part.begin, whole.begin + part.end});
    }
    if (parts.empty()) continue;
    parts.insert(parts.end(), group.marks.begin() + 1, group.marks.end());
    std::ranges::sort(parts);
    group.marks = std::move(parts);
  }
}

}  // namespace wireprobe
