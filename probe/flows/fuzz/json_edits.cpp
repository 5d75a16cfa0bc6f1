#include "probe/flows/fuzz/json_edits.hpp"

#include <fmt/format.h>

#include <array>
#include <set>

#include "probe/model/text.hpp"

namespace wireprobe {
namespace {

using enum Rank;

constexpr std::size_t most_nodes = 64;

constexpr std::array other_types = std::to_array<Insertion>({
    {"null", telling, "null"},
    {"true", telling, "true"},
    {"false", ordinary, "false"},
    {"number", telling, "1"},
    {"as-zero", ordinary, "0"},
    {"as-fraction", ordinary, "2.5"},
    {"as-big-integer", ordinary, "9007199254740993"},
    {"as-nan", ordinary, "NaN"},
    {"string", telling, R"("x")"},
    {"empty-string", ordinary, R"("")"},
    {"empty-array", telling, "[]"},
    {"empty-object", telling, "{}"},
    {"mixed-array", ordinary, R"([1,"x",null,[],{}])"},
    {"unsorted-object", ordinary, R"({"b":1,"a":{"10":1.0,"2":true}})"},
    {"table", rare, R"([{"a":1,"b":"x"},{"a":2,"b":"y"}])"},
    {"capital-literal", rare, "True"},
});

/// These stand between the quotes.
constexpr std::array escapes = std::to_array<Insertion>({
    {"escaped-quote", telling, R"(\")"},
    {"escaped-backslash", telling, R"(\\)"},
    {"escaped-slash", ordinary, R"(\/)"},
    {"escaped-line-feed", telling, R"(\nx)"},
    {"escaped-crlf", ordinary, R"(\r\n)"},
    {"escaped-controls", ordinary, R"(\t\b\f)"},
    {"escaped-nul", telling, R"(\u0000x)"},
    {"escaped-control", rare, R"(\u001f)"},
    {"escaped-non-ascii", telling, R"(\u00e9)"},
    {"surrogate-pair", telling, R"(\ud83d\uDE00)"},
    {"lone-surrogate", telling, R"(\ud800)"},
    {"lone-low-surrogate", rare, R"(\udc00)"},
    {"bad-escape", ordinary, R"(\x41)"},
    {"short-escape", rare, R"(\u12)"},
    {"closing-brace", telling, "}"},
    {"opening-brace", ordinary, "{["},
    {"comment-like", ordinary, "//x/*y*/"},
    {"member-like", ordinary, R"(\",\"x\":\"y)"},
    {"spaced-separators", ordinary, ", x: y  z"},
});

constexpr std::array strings_like_structure = std::to_array<Insertion>({
    {"string-null", ordinary, "null"},
    {"string-true", ordinary, "true"},
    {"string-number", ordinary, "1"},
    {"string-padded-number", rare, "007"},
    {"string-exponent", rare, "1e3"},
    {"string-object", ordinary, "{}"},
    {"string-array", rare, "[1]"},
    {"string-dash", rare, "- x"},
    {"string-space", rare, " "},
    {"string-proto", ordinary, "__proto__"},
    {"string-constructor", rare, "constructor"},
});

constexpr std::array trailers = std::to_array<Insertion>({
    {"trailing-text", telling, "x"},
    {"trailing-brace", ordinary, "}"},
    {"trailing-value", ordinary, " {}"},
    {"trailing-comment", ordinary, " // x"},
    {"comma-after-value", rare, ","},
});

Span inside(Span quoted) { return {quoted.begin + 1, quoted.end - 1}; }

/// With its key, if it has one.
Span whole_span(const JsonNode& node) {
  return {node.key.size() > 0 ? node.key.begin : node.span.begin, node.span.end};
}

void escape_first_letter(const EditSite& site, std::string_view name, std::string_view text, Span content) {
  const auto first = static_cast<unsigned char>(text[content.begin]);
  if (content.size() == 0 || first == '\\' || first >= 0x80) return;
  site.replace(name, telling, {content.begin, content.begin + 1}, fmt::format("\\u{:04x}", first));
}

void vary_string(const EditSite& site, std::string_view text, Span quoted) {
  const Span content = inside(quoted);
  site.vary_text("", text, content);
  for (const Insertion& odd : escapes) site.insert(odd.name, odd.rank, content.end, odd.text);
  for (const Insertion& odd : strings_like_structure) site.replace(odd.name, odd.rank, content, odd.text);
  escape_first_letter(site, "escaped-letter", text, content);
  site.replace("single-quotes", ordinary, quoted, fmt::format("'{}'", content.of(text)));
  site.replace("unquoted", rare, quoted, content.of(text));
}

void vary_value(const EditSite& site, const Json& json, std::size_t index) {
  const JsonNode& node = json.nodes[index];
  const std::string_view raw = json.raw(index);
  for (const Insertion& other : other_types) {
    if (other.text != raw) site.replace(other.name, other.rank, node.span, other.text);
  }
  site.replace("in-array", ordinary, node.span, fmt::format("[{}]", raw));
  site.replace("in-object", rare, node.span, fmt::format(R"({{"x":{}}})", raw));
  for (const std::size_t depth : {5, 40, 200, 2000}) {
    site.replace(fmt::format("depth-{}", depth), depth == 200 ? telling : ordinary, node.span,
                 Bytes(depth, '[') + Bytes(depth, ']'));
  }
  if (node.type == JsonType::string) {
    vary_string(site, json.text, node.span);
  } else {
    site.replace("quoted", node.is_container() ? rare : telling, node.span, encode_json_string(raw));
  }
  if (node.type == JsonType::number) site.vary_number(json.text, node.span);
}

Bytes another_value(const Json& json, std::size_t index) {
  const std::string_view raw = json.raw(index);
  switch (json.nodes[index].type) {
    case JsonType::string: return Bytes(raw).insert(raw.size() - 1, "x");
    case JsonType::boolean: return raw == "true" ? "false" : "true";
    default: return raw == "7" ? "8" : "7";
  }
}

void vary_member(const EditSite& site, const Json& json, std::size_t index) {
  const JsonNode& node = json.nodes[index];
  const Span whole = whole_span(node);
  const bool has_key = node.key.size() > 0;
  site.replace(has_key ? "missing" : "element-dropped", telling, removable_span(json, index), "");
  site.insert(has_key ? "duplicate" : "element-twice", ordinary, whole.end, "," + Bytes(whole.of(json.text)));
  if (node.after < json.nodes[node.parent].after) {
    site.swap("reordered", ordinary, json.text, whole, whole_span(json.nodes[node.after]));
  }
  if (!has_key) return;
  const std::string_view key = node.key.of(json.text);
  const Bytes rival = fmt::format("{}:{}", key, another_value(json, index));
  site.insert("duplicate-after", telling, whole.end, "," + rival);
  site.insert("duplicate-before", telling, whole.begin, rival + ",");
  site.insert("duplicate-null", rare, whole.end, fmt::format(",{}:null", key));
  site.replace("key-upper-case", ordinary, node.key, to_upper(key));
  site.replace("key-unquoted", rare, node.key, inside(node.key).of(json.text));
  site.replace("key-empty", rare, inside(node.key), "");
  for (const std::string_view odd : {" ", ".x", ":", "\\n", "\\\"", "\xc3\xa9"}) {
    site.insert("odd-key", ordinary, node.key.end - 1, odd);
  }
  escape_first_letter(site, "escaped-key", json.text, inside(node.key));
  site.replace("spaced-colon", ordinary, {node.key.end, node.span.begin}, " \t: ");
}

void vary_container(const EditSite& site, const Json& json, std::size_t index) {
  const JsonNode& node = json.nodes[index];
  const std::size_t close = node.span.end - 1;
  const Bytes comma = node.after > index + 1 ? "," : "";
  if (node.type == JsonType::object) {
    site.insert("unknown-key", telling, close, comma + R"("x":1)");
    site.insert("unknown-null-key", ordinary, close, comma + R"("x":null)");
    site.insert("unknown-key-first", rare, node.span.begin + 1, R"("x":{"y":[]})" + comma);
    site.insert("proto-key", ordinary, close, comma + R"("__proto__":{})");
    site.insert("empty-key", rare, close, comma + R"("":1)");
  } else {
    site.insert("extra-element", telling, close, comma + "null");
    site.insert("many-elements", ordinary, node.span.begin + 1, "0,").repeat = comma.empty() ? 1 : 300;
  }
  site.insert("trailing-comma", telling, close, ",");
  site.insert("comment", ordinary, close, "/*x*/");
  site.insert("inner-carriage-return", rare, close, "\r");
  site.insert("inner-line-feed", ordinary, close, "\n");
  site.insert("inner-form-feed", rare, close, "\f");
  site.replace("unclosed", telling, {close, close + 1}, "");
}

}  // namespace

std::vector<Json> find_json(std::string_view message) {
  // Each false start may read to the end of the message.
  constexpr std::size_t most_attempts = 32;
  std::vector<Json> values;
  std::size_t at = message.find_first_of("{[");
  for (std::size_t attempt = 0; attempt < most_attempts && at != std::string_view::npos; ++attempt) {
    auto json = parse_json_at(message, at);
    at = message.find_first_of("{[", json ? json->nodes[0].span.end : at + 1);
    if (json) values.push_back(std::move(*json));
  }
  return values;
}

Span removable_span(const Json& json, std::size_t node) {
  const JsonNode& member = json.nodes[node];
  Span span = whole_span(member);
  if (member.after < json.nodes[member.parent].after) {
    span.end = whole_span(json.nodes[member.after]).begin;
  } else if (node != member.parent + 1) {
    span.begin = json.text.rfind(',', span.begin);
  }
  return span;
}

void add_json_edits(const Json& json, std::vector<Edit>& edits) {
  const std::size_t stride = 1 + json.nodes.size() / most_nodes;
  for (std::size_t index = 0; index < json.nodes.size(); index += stride) {
    const EditSite site{edits, json.key(index)};
    vary_value(site, json, index);
    if (index > 0) vary_member(site, json, index);
    if (json.nodes[index].is_container()) vary_container(site, json, index);
  }
  const EditSite root{edits, ""};
  const std::size_t end = json.nodes[0].span.end;
  for (const Insertion& trailer : trailers) root.insert(trailer.name, trailer.rank, end, trailer.text);
  root.insert("value-twice", ordinary, end, json.raw(0));
}

bool has_one_meaning(std::string_view text) {
  const auto json = parse_json(text);
  if (!json) return false;
  std::set<std::pair<std::size_t, Bytes>> members;
  for (std::size_t index = 0; index < json->nodes.size(); ++index) {
    const JsonNode& node = json->nodes[index];
    if (node.type == JsonType::string && !is_utf8(decode_json_string(json->raw(index)))) return false;
    if (node.key.size() == 0) continue;
    if (!is_utf8(json->key(index)) || !members.emplace(node.parent, json->key(index)).second) return false;
  }
  return is_utf8(text);
}

Bytes mutate_json(std::string_view text, Random& random) {
  std::vector<Edit> edits;
  add_json_edits(parse_json(text).value(), edits);
  while (true) {
    const Edit& edit = random.pick(edits);
    // There are many lengths, and one says about as much as the next.
    if (!random.one_in(edit.repeat > 1 ? 40 : static_cast<std::size_t>(edit.rank))) continue;
    Bytes result = edited(text, edit);
    if (has_one_meaning(result)) return result;
  }
}

}  // namespace wireprobe
