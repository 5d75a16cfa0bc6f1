#include "probe/protocol/reader.hpp"

#include <algorithm>
#include <unordered_map>

#include "probe/model/ascii.hpp"
#include "probe/model/text.hpp"

namespace wireprobe {

bool Reader::spend(std::size_t tokens) {
  if (tokens > tokens_left) return false;
  tokens_left -= tokens;
  return true;
}

Node Reader::node(Node::Form form, Span span, Bytes key, Kind kind) const {
  return {.source = &source, .form = form, .span = span, .extent = span, .kind = kind, .key = std::move(key)};
}

Reader Reader::joined(std::vector<Span> pieces) {
  const Source& part = *reply.sources.emplace_back(std::make_unique<Source>(source, std::move(pieces)));
  return {part, part.bytes(), widths, hints, reply, tokens_left};
}

WireLine line_at(std::string_view bytes, std::size_t from) {
  const std::size_t feed = std::min(bytes.find('\n', from), bytes.size());
  std::size_t end = feed;
  while (end > from && bytes[end - 1] == '\r') --end;
  return {{from, end}, {end, std::min(feed + 1, bytes.size())}};
}

Span trimmed(std::string_view bytes, Span span) {
  while (span.size() > 0 && is_blank(bytes[span.end - 1])) --span.end;
  while (span.size() > 0 && is_blank(bytes[span.begin])) ++span.begin;
  return span;
}

bool looks_like_text(std::string_view bytes) {
  const std::string_view start = bytes.substr(0, 256);
  std::size_t odd = 0;
  for (std::size_t at = 0; at < start.size();) {
    const char byte = start[at];
    const bool plain = is_space(byte) || byte == '\x1b' || (byte >= ' ' && byte <= '~');
    const std::size_t length = plain ? 1 : visible_length(bytes.substr(at, 4));
    // Binary protocols start with a type or a length.
    if (length == 0 && at < 4 && static_cast<unsigned char>(byte) < ' ') return false;
    odd += length == 0 ? 1 : 0;
    at += std::max<std::size_t>(length, 1);
  }
  // A line may well echo some bad input.
  return odd == 0 || (bytes.ends_with('\n') && odd * 3 <= start.size());
}

std::optional<std::size_t> plain_count(std::string_view text) {
  return text.size() > 1 && text[0] == '0' ? std::nullopt : whole_number(text);
}

void number_duplicates(std::vector<Node>& members) {
  // Nearly always there are a few members and no duplicate, which takes no table to see.
  const auto is_first = [&](const Node& member) {
    return &*std::ranges::find(members, member.key, &Node::key) == &member;
  };
  if (members.size() <= 16 && std::ranges::all_of(members, is_first)) return;
  std::unordered_map<Bytes, std::size_t> seen;
  for (Node& member : members) {
    if (const std::size_t times = ++seen[member.key]; times > 1) member.key += " #" + std::to_string(times);
  }
}

}  // namespace wireprobe
