#include "probe/protocol/reader.hpp"

#include <algorithm>
#include <unordered_map>

#include "probe/model/ascii.hpp"
#include "probe/model/masking.hpp"
#include "probe/model/text.hpp"

namespace wireprobe {

std::optional<Preset> ReadContext::preset(Preset wanted) const {
  if (!options.presets || std::ranges::count(probe.settings.ignore, wanted, &IgnoreRule::preset) == 0) {
    return std::nullopt;
  }
  return wanted;
}

bool ReadContext::expects(std::string_view protocol) const {
  return dialogue.protocol == protocol || std::ranges::count(requested_in, protocol) > 0;
}

bool Reader::spend(std::size_t tokens) const {
  if (tokens > context.tokens_left) return false;
  context.tokens_left -= tokens;
  return true;
}

Node Reader::node(Node::Form form, Span span, Bytes key, Kind kind) const {
  return {.source = &source, .form = form, .span = span, .extent = span, .kind = kind, .key = std::move(key)};
}

std::size_t Reader::skip(std::size_t from, std::size_t count) const {
  return skip_wire_bytes(bytes, from, count, *context.dialogue.widths);
}

std::string_view Reader::keep(Bytes text) const {
  const auto kept = std::make_shared<const Bytes>(std::move(text));
  dissection.kept.push_back(kept);
  return *kept;
}

Reader Reader::until(std::size_t end) const { return {source, bytes.substr(0, end), context, dissection}; }

Reader Reader::joined(std::vector<Span> pieces, std::optional<Wrapping> wrapping) const {
  const Source& part = *dissection.sources.emplace_back(
      std::make_unique<Source>(source, std::move(pieces), std::move(wrapping)));
  return {part, part.bytes(), context, dissection};
}

Reader Reader::decoded(Wrapping coding, Bytes content) const {
  const bool ignores = context.options.ignored && !context.is_request;
  auto ignored = ignores ? context.options.ignored(content) : std::vector<Span>();
  const Source& part = *dissection.sources.emplace_back(
      std::make_unique<Source>(source, std::move(coding), std::move(content), std::move(ignored)));
  return {part, part.bytes(), context, dissection};
}

std::shared_ptr<const Meaning> meaning_of(std::optional<Bytes> value, Bytes label, std::uint64_t mask) {
  return std::make_shared<const Meaning>(Meaning{std::move(value), std::move(label), mask});
}

Message opaque_message(const Reader& reader, Span span) {
  Message message{
      .protocol = "binary", .title = "bytes", .root = reader.node(Node::Form::opaque, span, {}, Kind::bytes)};
  message.root.type = "opaque";
  return message;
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
  // A line may well echo some bad input. STOMP ends its headers and body with a NUL.
  const bool has_ending =
      bytes.ends_with('\n') || (bytes.ends_with('\0') && start.find("\n\n") != Bytes::npos);
  return odd == 0 || (has_ending && odd * 3 <= start.size());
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
