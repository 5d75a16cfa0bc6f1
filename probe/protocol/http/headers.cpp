#include "probe/protocol/http/headers.hpp"

#include <algorithm>

#include "probe/model/ascii.hpp"
#include "probe/model/text.hpp"

namespace wireprobe {
namespace {

using Form = Node::Form;

constexpr ChildSyntax header_syntax{"", "HTTP header order", "HTTP header names"};
constexpr ChildSyntax hidden_header_syntax{"", "HTTP header order", "HTTP header names", Kind::letter_case,
                                           Preset::http};

Node read_header(const Reader& reader, const WireLine& line, std::string_view prefix) {
  const std::string_view bytes = reader.bytes;
  const std::size_t colon = line.text.of(bytes).find(':');
  Node header = reader.node(Form::text, line.text, Bytes(prefix));
  header.extent.end = line.end.end;
  if (colon == Bytes::npos || colon == 0 || is_blank(bytes[line.text.begin])) {
    header.key += "(malformed)";
    header.kind = Kind::bytes;
    header.gaps = {{line.end, Gap::Role::line_end}};
    return header;
  }
  const std::size_t after_colon = line.text.begin + colon + 1;
  header.name = trimmed(bytes, {line.text.begin, after_colon - 1});
  header.key += to_lower(header.name.of(bytes));
  header.span = trimmed(bytes, {after_colon, line.text.end});
  if (header.span.size() == 0) header.span = {line.text.end, line.text.end};
  header.gaps = {{line.end, Gap::Role::line_end},
                 {{header.name.end, after_colon - 1}},
                 {{after_colon, header.span.begin}},
                 {{header.span.end, line.text.end}}};
  return header;
}

template <typename Headers>
auto* header_named(Headers& headers, std::string_view name) {
  const auto found = std::ranges::find_if(headers.children, [&](const Node& header) {
    return std::string_view(header.key).substr(header.key.find(' ') + 1) == name;
  });
  return found != headers.children.end() ? &*found : nullptr;
}

}  // namespace

std::optional<Node> read_headers(const Reader& reader, std::size_t from, std::string_view prefix,
                                 bool may_be_cut_short) {
  constexpr std::size_t usual_count = 8;
  Node headers = reader.node(Form::members, {from, from});
  headers.syntax = reader.context.preset(Preset::http) ? &hidden_header_syntax : &header_syntax;
  headers.children.reserve(usual_count);
  for (auto line = line_at(reader.bytes, from); line.is_complete(reader.bytes) && reader.spend(1);
       line = line_at(reader.bytes, line.end.end)) {
    headers.span.end = headers.extent.end = line.end.end;
    if (line.text.size() == 0) {
      headers.gaps = {{line.end, Gap::Role::line_end}};
      return headers;
    }
    headers.children.push_back(read_header(reader, line, prefix));
  }
  return may_be_cut_short ? std::optional(std::move(headers)) : std::nullopt;
}

const Node* find_header(const Node& headers, std::string_view name) { return header_named(headers, name); }

Bytes header_text(const Node& headers, std::string_view name) {
  const Node* header = find_header(headers, name);
  return header != nullptr ? to_lower(header->raw()) : "";
}

std::optional<Span> counted_body(const Reader& reader, Node& headers, std::size_t begin, Message& message) {
  Node* length = header_named(headers, "content-length");
  const auto size = length != nullptr ? whole_number(length->raw()) : std::nullopt;
  if (!size) return std::nullopt;
  const Span body{begin, reader.skip(begin, *size)};
  if (body.end > reader.bytes.size()) return body;
  if (plain_count(length->raw())) length->form = Form::length;
  message.lengths.push_back({&reader.source, length->span, body, *size});
  return body;
}

}  // namespace wireprobe
