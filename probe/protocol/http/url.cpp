#include "probe/protocol/http/url.hpp"

#include <algorithm>

#include "probe/model/ascii.hpp"
#include "probe/model/text.hpp"
#include "probe/protocol/json/syntax.hpp"

namespace wireprobe {
namespace {

using Form = Node::Form;

constexpr ChildSyntax form_syntax{"&", "URL parameter order", "URL parameter names", Kind::escape};

Node read_pair(const Reader& reader, Span pair) {
  const std::size_t equals = pair.of(reader.bytes).find('=');
  const bool has_value = equals != Bytes::npos;
  const Span name{pair.begin, has_value ? pair.begin + equals : pair.end};
  Node node = reader.node(Form::escaped, {has_value ? name.end + 1 : pair.end, pair.end},
                          json_path_step(decode_form_text(name.of(reader.bytes))));
  node.type = has_value ? "text" : "no value";
  node.name = name;
  node.extent = pair;
  return node;
}

/// The end of `https://host:port` or `//host`; else the start.
std::size_t origin_size(std::string_view url) {
  const std::size_t slash = url.find('/');
  const bool has_origin =
      slash != Bytes::npos && url.substr(slash).starts_with("//") && (slash == 0 || url[slash - 1] == ':');
  return has_origin ? std::min(url.find('/', slash + 2), url.size()) : 0;
}

}  // namespace

Bytes decode_form_text(std::string_view text) {
  Bytes value;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool may_escape = text[at] == '%' && at + 2 < text.size();
    const auto code = may_escape ? whole_number<unsigned>(text.substr(at + 1, 2), 16) : std::nullopt;
    value += code ? static_cast<char>(*code) : text[at] == '+' ? ' ' : text[at];
    at += code ? 2 : 0;
  }
  return value;
}

Bytes encode_form_text(std::string_view value) {
  Bytes text;
  for (const char byte : value) {
    const bool is_plain = is_alphanumeric(byte) || std::string_view("-._~").find(byte) != Bytes::npos;
    text += is_plain ? Bytes(1, byte) : "%" + to_upper(to_hex({&byte, 1}));
  }
  return text;
}

std::string_view url_path(std::string_view url) {
  url = url.substr(0, url.find_first_of("?#"));
  if (!url.starts_with('/')) url.remove_prefix(origin_size(url));
  return url.starts_with('/') ? url : "/";
}

void open_form(const Reader& reader, Node& leaf) {
  if (!reader.spend(std::ranges::count(leaf.raw(), '&') + 1)) return;
  const std::string_view bytes = reader.bytes.substr(0, leaf.span.end);
  leaf.form = Form::members;
  leaf.syntax = &form_syntax;
  for (std::size_t at = leaf.span.begin; leaf.span.size() > 0 && at <= leaf.span.end;) {
    const std::size_t end = std::min(bytes.find('&', at), leaf.span.end);
    leaf.children.push_back(read_pair(reader, {at, end}));
    at = end + 1;
  }
  number_duplicates(leaf.children);
}

void open_url(const Reader& reader, Node& leaf) {
  if (!reader.spend(4)) return;
  const std::string_view url = leaf.raw();
  const std::size_t hash = std::min(url.find('#'), url.size());
  const std::size_t question = std::min(url.find('?'), hash);
  const std::size_t origin = origin_size(url.substr(0, question));
  const auto add = [&](std::size_t begin, std::size_t end, Bytes key) -> Node& {
    const Span span{leaf.span.begin + begin, leaf.span.begin + end};
    return leaf.children.emplace_back(reader.node(Form::text, span, std::move(key)));
  };
  leaf.form = Form::parts;
  add(0, origin, "origin").naming = Node::Naming::detail;
  add(origin, question, "path").naming = Node::Naming::detail;
  if (question < hash) {
    Node& query = add(question + 1, hash, "query");
    --query.extent.begin;
    open_form(reader, query);
  }
  if (hash < url.size()) --add(hash + 1, url.size(), "fragment").extent.begin;
}

}  // namespace wireprobe
