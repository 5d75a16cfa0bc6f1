#include "probe/protocol/json/tree.hpp"

#include <algorithm>

#include "probe/model/ascii.hpp"
#include "probe/model/text.hpp"
#include "probe/protocol/json/syntax.hpp"

namespace wireprobe {
namespace {

using Role = Gap::Role;

constexpr ChildSyntax json_syntax{",", "JSON key order", "JSON keys", Kind::escape};

std::string_view unquoted(std::string_view raw) {
  return raw.starts_with('"') ? raw.substr(1, raw.size() - 2) : raw;
}

/// So that errorCode and error_code are one name.
std::string folded_key(const Json& json, std::size_t node) {
  std::string key = to_lower(json.nodes[node].key.of(json.text).substr(0, 32));
  std::erase_if(key, [](char byte) { return byte == '"' || byte == '_' || byte == '-'; });
  return key;
}

/// What a member of the root says about the request.
Outcome outcome_of(const Json& json, std::size_t member) {
  const std::string key = folded_key(json, member);
  const std::string_view value = json.raw(member);
  if (is_one_of(key, {"success", "ok"}) && json.nodes[member].type == JsonType::boolean) {
    return value == "true" ? Outcome::success : Outcome::failure;
  }
  if (is_one_of(key, {"error", "errors", "err"})) {
    const bool is_empty = json.nodes[member].is_container() && json.nodes[member].after == member + 1;
    const bool is_count = key == "errors" && json.nodes[member].type == JsonType::number;
    if (!is_empty && !is_count && !is_one_of(value, {"null", "false", "0", "\"\""})) return Outcome::failure;
  }
  if (is_one_of(key, {"status", "type", "result"})) {
    const std::string word = to_lower(unquoted(value).substr(0, 16));
    if (word == "error" || (key == "status" && is_one_of(word, {"err", "fail", "failed", "failure"}))) {
      return Outcome::failure;
    }
  }
  return Outcome::other;
}

/// The member that makes a reply a failure or a success. MCP reports a tool's failure in `.result.isError`.
std::pair<Outcome, std::size_t> verdict_of(const Json& json) {
  std::pair<Outcome, std::size_t> verdict{Outcome::other, 0};
  for (const auto member : json.children(0)) {
    const Outcome said = outcome_of(json, member);
    if (said == Outcome::failure) return {said, member};
    if (said == Outcome::success) verdict = {said, member};
    if (json.nodes[member].key.of(json.text) != R"("result")") continue;
    for (const auto inner : json.children(member)) {
      if (json.nodes[inner].key.of(json.text) == R"("isError")" && json.raw(inner) == "true") {
        return {Outcome::failure, inner};
      }
    }
  }
  return verdict;
}

class Builder {
 public:
  Builder(const Reader& reader, const Json& json, Message& message)
      : reader_(reader), json_(json), message_(message) {}

  Node build(std::size_t index, std::size_t depth, Kind inherited) {
    const JsonNode& value = json_.nodes[index];
    const bool is_member = value.key.size() > 0;
    const Kind kind = is_member && message_.outcome == Outcome::failure ? kind_in_failure(index) : inherited;
    Node node =
        reader_.node(value.type == JsonType::string ? Node::Form::quoted : Node::Form::text, value.span);
    node.type = name_of(value.type);
    if (!value.is_container()) note_scalar(node, value.type == JsonType::string ? kind : non_text(kind));
    if (is_member) {
      node.key = json_path_step(json_.key(index));
      node.name = value.key;
      node.extent.begin = value.key.begin;
    }
    // Every node starts with the two gaps around its colon, so that the indexes of the others agree.
    node.gaps.reserve(value.is_container() ? 10 : 2);
    const std::size_t colon = is_member ? json_.text.find(':', value.key.end) : value.span.begin;
    add_gap(node, {is_member ? value.key.end : colon, colon}, "");
    add_gap(node, {is_member ? colon + 1 : colon, value.span.begin}, is_member ? " " : "");
    if (!value.is_container()) return node;
    if (depth < deepest_nesting) {
      add_children(node, index, depth, kind);
    } else {
      node.form = Node::Form::opaque;
      node.kind = Kind::bytes;
    }
    return node;
  }

  std::string_view spacing() const {
    return compact_ ? "compact" : indented_ ? "indented" : spaced_ ? "spaced" : "irregular";
  }

 private:
  static Kind non_text(Kind kind) { return kind == Kind::error_text ? Kind::value : kind; }

  Kind kind_in_failure(std::size_t member) const {
    const std::string key = folded_key(json_, member);
    const bool is_number = json_.nodes[member].type == JsonType::number;
    if (is_one_of(key, {"code", "errorcode", "errcode", "errno", "statuscode"}) ||
        (is_number && is_one_of(key, {"status", "error", "err"}))) {
      return Kind::error_code;
    }
    const bool is_wording = is_one_of(
        key, {"reason", "error", "errors", "err", "message", "msg", "errormessage", "errormsg", "errmsg",
              "detail", "details", "description", "errordescription", "text", "title", "why"});
    return is_wording ? Kind::error_text : Kind::value;
  }

  void note_scalar(Node& node, Kind kind) {
    node.kind = kind;
    if (kind == Kind::error_code && message_.code.empty()) message_.code = unquoted(node.raw());
    // The longest, since the first would depend on the order of keys.
    if (kind == Kind::error_text && node.span.size() - 2 > message_.reason.size()) {
      message_.reason = unquoted(node.raw());
    }
  }

  void add_gap(Node& node, Span span, std::string_view if_spaced) {
    const std::string_view text = span.of(json_.text);
    compact_ = compact_ && text.empty();
    spaced_ = spaced_ && text == if_spaced;
    indented_ = indented_ || text.find('\n') != Bytes::npos;
    node.gaps.push_back({span, Role::json_spacing});
  }

  /// The gaps are those of an empty container, then inside each bracket, then around each comma.
  void add_children(Node& node, std::size_t index, std::size_t depth, Kind kind) {
    node.form = json_.nodes[index].type == JsonType::object ? Node::Form::members : Node::Form::list;
    node.syntax = &json_syntax;
    const auto children = json_.children(index);
    node.children.reserve(children.size());
    for (const auto child : children) node.children.push_back(build(child, depth + 1, kind));
    const Span inside{node.span.begin + 1, node.span.end - 1};
    add_gap(node, children.empty() ? inside : Span{inside.begin, inside.begin}, "");
    if (children.empty()) return;
    add_gap(node, {inside.begin, node.children.front().extent.begin}, "");
    add_gap(node, {node.children.back().extent.end, inside.end}, "");
    for (std::size_t next = 1; next < children.size(); ++next) {
      const std::size_t end = node.children[next - 1].extent.end;
      const std::size_t comma = json_.text.find(',', end);
      add_gap(node, {end, comma}, "");
      add_gap(node, {comma + 1, node.children[next].extent.begin}, " ");
    }
    if (node.form == Node::Form::members) number_duplicates(node.children);
  }

  const Reader& reader_;
  const Json& json_;
  Message& message_;
  bool compact_ = true;
  bool spaced_ = true;
  bool indented_ = false;
};

}  // namespace

std::optional<Message> read_json(const Reader& reader, std::size_t from, JsonReading how) {
  const std::string_view bytes = reader.bytes;
  const auto skip = [&](std::size_t at, auto is_skipped) {
    return static_cast<std::size_t>(std::find_if_not(bytes.begin() + at, bytes.end(), is_skipped) -
                                    bytes.begin());
  };
  const auto opens = [&](std::size_t at) {
    return at < bytes.size() && (bytes[at] == '{' || bytes[at] == '[');
  };
  // A lone number or string is more likely a line of text.
  if (!opens(skip(from, is_space)) && !how.takes_scalars) return std::nullopt;
  const auto json = parse_json_at(bytes, from, reader.context.tokens_left);
  if (!json) return std::nullopt;
  const Span value = json->nodes[0].span;
  const Span blanks{value.end, skip(value.end, is_blank)};
  const Span line_end{blanks.end, skip(blanks.end, [](char byte) { return is_line_end(byte) || byte == 0; })};
  if (line_end.size() == 0 && line_end.end < bytes.size() && !opens(line_end.end)) return std::nullopt;
  const std::size_t next = skip(line_end.end, is_space);
  const Span padding{line_end.end, next == bytes.size() ? next : line_end.end};
  reader.spend(json->nodes.size());

  Message message{.outcome = how.known_to_fail ? Outcome::failure : Outcome::other,
                  .wraps_first_child = true};
  if (const auto [said, member] = verdict_of(*json); said != Outcome::other && !how.known_to_fail) {
    message.outcome = said;
    // That an error member is there decides, not what it holds.
    const JsonNode& decisive = json->nodes[member];
    message.verdict = reader.source.locate(decisive.type == JsonType::boolean ? decisive.span : decisive.key);
  }
  Builder builder(reader, *json, message);
  message.root = reader.node(Node::Form::parts, value);
  message.root.type = "JSON";
  message.root.children.push_back(builder.build(0, 0, Kind::value));
  message.root.children[0].naming = Node::Naming::dot;
  message.root.extent = {from, padding.end};
  message.root.gaps = {{blanks}, {line_end, Role::line_end}, {{from, value.begin}}, {padding}};
  message.spacing = builder.spacing();
  return message;
}

std::optional<Node> read_inner_json(const Reader& reader, Span span, Message& outer, bool known_to_fail) {
  auto json = read_json(reader.until(span.end), span.begin, {.known_to_fail = known_to_fail});
  if (!json || json->root.extent != span) return std::nullopt;
  outer.spacing = json->spacing;
  if (json->outcome == Outcome::failure) {
    outer.reason = json->reason;
    if (outer.outcome == Outcome::success || outer.outcome == Outcome::other) {
      outer.outcome = Outcome::failure;
      outer.verdict = json->verdict;
    }
    if (outer.code.empty()) outer.code = json->code;
  }
  return std::move(json->root);
}

}  // namespace wireprobe
