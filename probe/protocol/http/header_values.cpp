#include "probe/protocol/http/header_values.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "probe/model/ascii.hpp"
#include "probe/model/text.hpp"
#include "probe/protocol/http/url.hpp"
#include "probe/protocol/json/syntax.hpp"

namespace wireprobe {
namespace {

using Form = Node::Form;

constexpr ChildSyntax list_syntax{", "};
constexpr ChildSyntax directive_syntax{", ", "HTTP directive order", "HTTP directive names"};
constexpr ChildSyntax policy_syntax{"; ", "HTTP directive order", "HTTP directive names"};
constexpr ChildSyntax attribute_syntax{
    "; ", "cookie attribute order", "cookie attribute names", Kind::letter_case, {}, true};
constexpr ChildSyntax cookie_syntax{"; ", "cookie order", "cookie names"};

/// What lies between the separators, trimmed. One in quotes or in `<...>` does not count where `quoting`.
/// The blanks around each separator become gaps of the node.
std::vector<Span> split_value(Node& node, char separator, bool quoting) {
  const std::string_view bytes = node.source->bytes();
  std::vector<Span> pieces;
  const auto add = [&](Span between) {
    const Span piece = trimmed(bytes, between);
    if (!pieces.empty()) {
      node.gaps.push_back({{pieces.back().end, between.begin - 1}});
      node.gaps.push_back({{between.begin, piece.begin}});
    }
    pieces.push_back(piece);
  };
  std::size_t begin = node.span.begin;
  char closer = 0;
  for (std::size_t at = begin; at < node.span.end; ++at) {
    const char byte = bytes[at];
    if (closer != 0) {
      if (byte == '\\' && closer == '"') ++at;
      if (byte == closer) closer = 0;
    } else if (quoting && (byte == '"' || byte == '<')) {
      closer = byte == '<' ? '>' : '"';
    } else if (byte == separator) {
      add({begin, at});
      begin = at + 1;
    }
  }
  if (node.span.size() > 0) add({begin, node.span.end});
  return pieces;
}

/// `name=value`, or a flag, which is its own value. It has no key yet.
Node read_setting(const Reader& reader, Span piece) {
  const std::size_t equals = piece.of(reader.bytes).find('=');
  Node node = reader.node(Form::text, piece);
  node.type = "flag";
  if (equals == Bytes::npos) return node;
  const std::size_t sign = piece.begin + equals;
  node.type = "text";
  node.name = trimmed(reader.bytes, {piece.begin, sign});
  node.span = trimmed(reader.bytes, {sign + 1, piece.end});
  node.gaps = {{{node.name.end, sign}}, {{sign + 1, node.span.begin}}};
  return node;
}

Node read_directive(const Reader& reader, Span piece) {
  Node node = read_setting(reader, piece);
  node.key = " " + to_lower((node.type == "flag" ? node.span : node.name).of(reader.bytes));
  if (node.key == " ") node.key += "(empty)";
  return node;
}

/// The name of a cookie is exact, so it is all in the key.
Node read_cookie(const Reader& reader, Span piece) {
  Node node = read_setting(reader, piece);
  node.key = json_path_step(reader.source.blanked(node.name));
  node.name = {};
  return node;
}

void open_members(const Reader& reader, Node& header, const ChildSyntax& syntax,
                  Node (*read)(const Reader&, Span)) {
  header.form = Form::members;
  header.syntax = &syntax;
  for (const Span piece : split_value(header, syntax.separator[0], read != read_cookie)) {
    header.children.push_back(read(reader, piece));
  }
  number_duplicates(header.children);
}

void open_list(const Reader& reader, Node& header) {
  header.form = Form::list;
  header.syntax = &list_syntax;
  for (const Span piece : split_value(header, ',', true)) {
    header.children.emplace_back(reader.node(Form::text, piece)).naming = Node::Naming::detail;
  }
}

/// Its children are the value, and the attributes.
void open_set_cookie(const Reader& reader, Node& header) {
  const auto pieces = split_value(header, ';', false);
  if (pieces.empty()) return;
  Node value = read_cookie(reader, pieces[0]);
  header.key += std::exchange(value.key, {});
  const std::size_t begin = pieces.size() > 1 ? pieces[1].begin : header.span.end;
  Node attributes = reader.node(Form::members, {begin, header.span.end}, "attributes");
  attributes.extent.begin = pieces[0].end;
  attributes.naming = Node::Naming::none;
  attributes.syntax = &attribute_syntax;
  for (const Span piece : std::span(pieces).subspan(1))
    attributes.children.push_back(read_directive(reader, piece));
  number_duplicates(attributes.children);
  header.form = Form::parts;
  header.children.push_back(std::move(value));
  header.children.push_back(std::move(attributes));
}

bool is_list(std::string_view name) {
  return is_one_of(name, {"accept",
                          "accept-charset",
                          "accept-encoding",
                          "accept-language",
                          "accept-patch",
                          "accept-post",
                          "access-control-allow-headers",
                          "access-control-allow-methods",
                          "access-control-expose-headers",
                          "access-control-request-headers",
                          "allow",
                          "content-language",
                          "if-match",
                          "if-none-match",
                          "link",
                          "sec-websocket-extensions",
                          "sec-websocket-protocol",
                          "trailer",
                          "vary",
                          "via"});
}

void open_header(const Reader& reader, Node& header) {
  const std::string_view name = std::string_view(header.key).substr(header.key.find(' ') + 1);
  const auto can_afford = [&] {
    return reader.spend(
        std::ranges::count_if(header.raw(), [](char byte) { return byte == ',' || byte == ';'; }));
  };
  if (is_one_of(name, {"location", "content-location", "referer"})) return open_url(reader, header);
  if (name == "set-cookie" && can_afford()) return open_set_cookie(reader, header);
  if (name == "cookie" && can_afford()) return open_members(reader, header, cookie_syntax, read_cookie);
  if (name == "cache-control" && can_afford())
    return open_members(reader, header, directive_syntax, read_directive);
  if (name == "strict-transport-security" && can_afford()) {
    return open_members(reader, header, policy_syntax, read_directive);
  }
  if (is_list(name) && can_afford()) open_list(reader, header);
}

}  // namespace

void open_header_values(const Reader& reader, Node& headers) {
  for (Node& header : headers.children) open_header(reader, header);
}

}  // namespace wireprobe
