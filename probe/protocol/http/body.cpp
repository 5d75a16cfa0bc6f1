#include "probe/protocol/http/body.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "probe/model/text.hpp"
#include "probe/protocol/compression.hpp"
#include "probe/protocol/http/events.hpp"
#include "probe/protocol/http/headers.hpp"
#include "probe/protocol/http/multipart.hpp"
#include "probe/protocol/http/url.hpp"
#include "probe/protocol/json/tree.hpp"

namespace wireprobe {
namespace {

using Form = Node::Form;
using State = BodyFraming::State;

/// A list of the lines, if each is JSON.
std::optional<Node> read_json_lines(const Reader& content, Message& message) {
  Node lines = content.node(Form::list, content.source.all());
  lines.type = "JSON lines";
  for (std::size_t at = 0; at < content.bytes.size(); at = lines.children.back().extent.end) {
    auto line = read_inner_json(content, {at, line_at(content.bytes, at).end.end}, message);
    if (!line) return std::nullopt;
    lines.children.push_back(std::move(*line));
  }
  return lines;
}

bool has_json_lines(const BodyFormat& format) {
  return format.is("application/x-ndjson") || format.is("application/jsonl");
}

/// The compressed bytes, to be compared where the content is equal. The time in a gzip header is apart, as a
/// number, since many servers put the clock there. It counts only where the other bytes are equal too.
Node coding_node(const Reader& coded, Compression compression) {
  constexpr Span gzip_time{4, 8};
  const Span all = coded.source.all();
  Node node = coded.node(Form::parts, all, "compressed body", Kind::encoding);
  node.follows = Node::Cause::body;
  node.implied = true;
  const bool has_time = compression == Compression::gzip;
  const Reader rest = has_time ? coded.joined({{0, gzip_time.begin}, {gzip_time.end, all.end}}) : coded;
  node.children.emplace_back(rest.node(Form::text, rest.source.all(), {}, Kind::encoding)).meaning =
      meaning_of(std::nullopt, fmt::format("{}, hash {}", count_of(all.size(), "byte"),
                                           stable_hash(rest.bytes).substr(0, 6)));
  node.children[0].leads = true;
  if (!has_time) return node;
  std::uint32_t seconds = 0;
  for (std::size_t at = gzip_time.end; at > gzip_time.begin; --at) {
    seconds = seconds << 8 | static_cast<unsigned char>(coded.bytes[at - 1]);
  }
  Node& time = node.children.emplace_back(coded.node(Form::text, gzip_time, "time", Kind::encoding));
  time.meaning = meaning_of(std::to_string(seconds));
  time.implied = true;
  return node;
}

Node unreadable(const Reader& coded, std::string_view why) {
  Node node = coded.node(Form::opaque, coded.source.all(), {}, Kind::bytes);
  node.type = why;
  node.meaning = meaning_of(std::nullopt, fmt::format("{} ({})", why, count_of(coded.bytes.size(), "byte")));
  return node;
}

Node read_coded(const Reader& coded, const BodyFormat& format, Message& message,
                std::optional<Node>& coding) {
  message.body = message.coded_body = &coded.source;
  const bool is_moot = coded.bytes.empty() || coded.source.covering(coded.source.all()) != nullptr;
  const auto compression = is_moot ? std::nullopt : compression_named(format.coding, coded.bytes);
  if (!compression) return read_content(coded, format, message);
  std::size_t& left = coded.context.decoded_left;
  Expansion expansion = expand(*compression, coded.bytes, left);
  left -= std::min(left, expansion.content.size());
  switch (expansion.result) {
    case Expansion::Result::damaged: return unreadable(coded, "damaged compression");
    case Expansion::Result::too_big: return unreadable(coded, "too big to decompress");
    case Expansion::Result::whole: break;
  }
  const auto wrap = [=](std::string_view content) { return compress(*compression, content); };
  const Reader content = coded.decoded({coded.source.all(), wrap}, std::move(expansion.content));
  message.body = &content.source;
  coding = coding_node(coded, *compression);
  return read_content(content, format, message);
}

}  // namespace

bool BodyFormat::is(std::string_view media_type) const {
  return to_lower(std::string_view(type).substr(0, media_type.size())) == media_type;
}

BodyFormat format_of(const Node& headers) {
  const Node* type = find_header(headers, "content-type");
  return {Bytes(type != nullptr ? type->raw() : ""), header_text(headers, "content-encoding")};
}

Node read_content(const Reader& content, const BodyFormat& format, Message& message) {
  const Span all = content.source.all();
  std::optional<Node> known;
  if (format.is_event_stream()) known = read_events(content, message);
  if (has_json_lines(format)) known = read_json_lines(content, message);
  if (format.is("multipart/")) known = read_multipart(content, format.type, message);
  if (!known) known = read_inner_json(content, all, message, format.is_error);
  if (known) return std::move(*known);
  Node leaf = content.node(Form::text, all);
  leaf.type = "text";
  if (!format.is_error && !looks_like_text(content.bytes)) {
    leaf.form = Form::opaque;
  } else if (format.is("application/x-www-form-urlencoded")) {
    open_form(content, leaf);
  }
  return leaf;
}

void add_body(const Reader& reader, BodyFraming framing, const BodyFormat& format, Message& message) {
  auto& parts = message.root.children;
  std::ranges::move(framing.nodes, std::back_inserter(parts));
  const Reader coded = reader.joined(std::move(framing.pieces), std::move(framing.wrapping));
  std::optional<Node> coding;
  Node body = read_coded(coded, format, message, coding);
  if (framing.state == State::broken_chunks) body.type = "broken chunks";
  body.key = "body";
  body.kind = body.form == Form::opaque ? Kind::bytes : format.is_error ? Kind::error_text : Kind::value;
  if (format.is_error) body.role = Node::Role::page;
  body.count = framing.count;
  parts.push_back(std::move(body));
  if (coding) parts.push_back(std::move(*coding));
  if (framing.state == State::more_chunks) {
    parts.emplace_back(reader.node(Form::text, {framing.end, framing.end}, "unfinished body")).meaning =
        meaning_of(std::nullopt, "no last chunk yet");
  }
  message.root.span.end = message.root.extent.end = framing.end;
}

}  // namespace wireprobe
