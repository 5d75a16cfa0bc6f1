#include "probe/protocol/resp/values.hpp"

#include <algorithm>

#include "probe/model/ascii.hpp"
#include "probe/protocol/json/syntax.hpp"
#include "probe/protocol/json/tree.hpp"

namespace wireprobe {
namespace {

using Form = Node::Form;

constexpr ChildSyntax map_syntax{"", "RESP key order", "RESP keys"};

std::string_view type_name(char marker) {
  switch (marker) {
    case '+': return "simple string";
    case '-': return "error";
    case ':': return "integer";
    case ',': return "double";
    case '(': return "big number";
    case '#': return "boolean";
    case '_': return "null";
    case '$': return "bulk string";
    case '=': return "verbatim string";
    case '!': return "bulk error";
    case '*': return "array";
    case '~': return "set";
    case '>': return "push";
    case '%': return "map";
    case '|': return "attribute";
    default: return {};
  }
}

/// Takes only what is well formed, with lengths spelt as usual, so that a length need not be compared.
class Parser {
 public:
  Parser(const Reader& reader, std::size_t from, Message& message)
      : reader_(reader), bytes_(reader.bytes), at_(from), message_(message) {}

  std::optional<Node> read(std::size_t depth) {
    if (at_ >= bytes_.size() || depth > deepest_nesting) return std::nullopt;
    const char marker = bytes_[at_];
    if (type_name(marker).empty() || !reader_.spend(1)) return std::nullopt;
    const WireLine line = line_at(bytes_, at_ + 1);
    if (!line.is_complete(bytes_)) return std::nullopt;
    Node node = reader_.node(Form::text, line.text);
    node.type = type_name(marker);
    node.gaps = {{line.end, Gap::Role::line_end}};
    node.extent.begin = at_;
    at_ = line.end.end;
    if (!read_content(node, marker, depth)) return std::nullopt;
    node.extent.end = at_;
    if (marker == '-' || marker == '!') split_error(node);
    return node;
  }

 private:
  bool read_content(Node& node, char marker, std::size_t depth) {
    const std::string_view head = node.raw();
    if (head == "-1" && (marker == '$' || marker == '*')) {
      node.type = marker == '$' ? "null bulk string" : "null array";
      return true;
    }
    switch (marker) {
      case '+':
      case '-': return true;
      case '_': return head.empty();
      case '#': return head == "t" || head == "f";
      case ':':
      case '(':
      case ',': return !head.empty() && head.find(' ') == Bytes::npos;
      default: break;
    }
    const auto count = plain_count(head);
    if (!count || *count > bytes_.size() * 64) return false;
    node.count = node.span;
    if (marker == '$' || marker == '=' || marker == '!') return read_bulk(node, *count);
    const bool keyed = marker == '%' || marker == '|';
    node.form = keyed ? Form::members : Form::list;
    node.span = {node.extent.begin, node.span.end};
    // An attribute comes before the value that it is about.
    for (std::size_t index = 0; index < *count + (marker == '|' ? 1 : 0); ++index) {
      auto child = keyed && index < *count ? read_pair(depth + 1) : read(depth + 1);
      if (!child) return false;
      node.span.end = child->span.end;
      node.children.push_back(std::move(*child));
    }
    message_.lengths.push_back(
        {&reader_.source, node.count, node.span, *count, StatedLength::Spelling::decimal, true});
    if (!keyed) return true;
    node.syntax = &map_syntax;
    number_duplicates(node.children);
    return true;
  }

  bool read_bulk(Node& node, std::size_t size) {
    node.span = {at_, reader_.skip(at_, size)};
    if (node.span.end >= bytes_.size()) return false;
    const std::string_view after = bytes_.substr(node.span.end);
    if (!after.starts_with("\r\n") && !after.starts_with('\n')) return false;
    at_ = node.span.end + (after[0] == '\r' ? 2 : 1);
    node.gaps.push_back({{node.span.end, at_}, Gap::Role::line_end});
    message_.lengths.push_back({&reader_.source, node.count, node.span, size});
    // In a reply it is the client's own data, which a server must return byte for byte.
    if (reader_.context.is_request && bytes_[node.span.begin] == '{') {
      if (auto json = read_inner_json(reader_, node.span, message_)) {
        node.form = Form::parts;
        node.children.push_back(std::move(*json));
      }
    }
    return true;
  }

  std::optional<Node> read_pair(std::size_t depth) {
    auto key = read(depth);
    auto value = key ? read(depth) : std::nullopt;
    if (!value) return std::nullopt;
    Node pair = reader_.node(Form::parts, {key->span.begin, value->span.end},
                             json_path_step(key->raw().substr(0, 200)));
    pair.extent = {key->extent.begin, value->extent.end};
    key->key = " (key)";
    pair.children.push_back(std::move(*key));
    pair.children.push_back(std::move(*value));
    return pair;
  }

  /// By convention an error starts with a code in capitals.
  void split_error(Node& node) const {
    const std::string_view text = node.raw();
    const std::string_view word = text.substr(0, text.find(' '));
    const bool has_code =
        std::ranges::all_of(word, [](char byte) { return is_upper(byte) || is_digit(byte) || byte == '_'; });
    const Span code{node.span.begin, node.span.begin + (has_code ? word.size() : 0)};
    const Span blank{code.end, code.end + (has_code && code.end < node.span.end ? 1 : 0)};
    node.form = Form::parts;
    node.children.push_back(reader_.node(Form::text, code, " code", Kind::error_code));
    node.children.back().leads = true;
    node.children.push_back(reader_.node(Form::text, {blank.end, node.span.end}, " text", Kind::error_text));
    node.children.back().extent.begin = blank.begin;
    node.children.back().gaps = {{blank}};
  }

  const Reader& reader_;
  std::string_view bytes_;
  std::size_t at_;
  Message& message_;
};

}  // namespace

std::optional<Message> read_resp_value(const Reader& reader, std::size_t from) {
  Message message;
  auto root = Parser(reader, from, message).read(0);
  if (!root) return std::nullopt;
  message.root = std::move(*root);
  return message;
}

}  // namespace wireprobe
