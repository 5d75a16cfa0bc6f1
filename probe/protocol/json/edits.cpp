#include "probe/protocol/json/edits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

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

/// A member or element with one of its commas, so that what is left is still valid.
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

void for_each_value(const EditSite& site, void (*visit)(const EditSite&, const Json&)) {
  constexpr std::size_t most_attempts = 16;  // Each false start may read to the end.
  for (const auto& [source, span] : content_of(*site.message)) {
    const std::string_view text = source->bytes().substr(0, span.end);
    std::size_t at = text.find_first_of("{[", span.begin);
    for (std::size_t attempt = 0; attempt < most_attempts && at != Bytes::npos; ++attempt) {
      const auto json = parse_json_at(text, at);
      at = text.find_first_of("{[", json ? json->nodes[0].span.end : at + 1);
      if (!json) continue;
      site.in(source).claim(json->nodes[0].span);
      visit(site.in(source), *json);
    }
  }
}

void escape_first_letter(const EditSite& site, std::string_view name, Span content) {
  const auto first = static_cast<unsigned char>(site.bytes()[content.begin]);
  if (content.size() == 0 || first == '\\' || first == '$' || first >= 0x80) return;
  site.as(anywhere).replace(name, telling, {content.begin, content.begin + 1},
                            fmt::format("\\u{:04x}", first));
}

void vary_string(const EditSite& site, Span quoted) {
  const Span content = inside(quoted);
  site.vary_text(content);
  site.replace_with_each(strings_like_structure, content);
  escape_first_letter(site, "escaped-letter", content);
  const EditSite syntax = site.as(anywhere);
  syntax.insert_each(escapes, content.end);
  syntax.replace("single-quotes", ordinary, quoted, fmt::format("'{}'", content.of(site.bytes())));
  syntax.replace("unquoted", rare, quoted, content.of(site.bytes()));
}

void vary_value(const EditSite& site, const Json& json, std::size_t index) {
  const JsonNode& node = json.nodes[index];
  const std::string_view raw = json.raw(index);
  site.replace_with_each(other_types, node.span);
  site.replace("in-array", ordinary, node.span, fmt::format("[{}]", raw));
  site.replace("in-object", rare, node.span, fmt::format(R"({{"x":{}}})", raw));
  for (const std::size_t depth : {5, 40, 200, 2000}) {
    site.as(anywhere).replace(fmt::format("depth-{}", depth), depth == 200 ? telling : ordinary, node.span,
                              Bytes(depth, '[') + Bytes(depth, ']'));
  }
  if (node.type == JsonType::string) {
    vary_string(site, node.span);
  } else {
    site.replace("quoted", node.is_container() ? rare : telling, node.span, encode_json_string(raw));
  }
  if (node.type == JsonType::number) site.vary_number(node.span);
}

Bytes another_value(const Json& json, std::size_t index) {
  const std::string_view raw = json.raw(index);
  if (json.nodes[index].type == JsonType::string) return Bytes(raw).insert(raw.size() - 1, "x");
  return opposite_flag(raw).value_or(raw == "7" ? "8" : "7");
}

void vary_member(const EditSite& site, const Json& json, std::size_t index) {
  const JsonNode& node = json.nodes[index];
  const Span whole = whole_span(node);
  const bool has_key = node.key.size() > 0;
  site.replace(has_key ? "missing" : "element-dropped", telling, removable_span(json, index), "");
  site.insert(has_key ? "duplicate" : "element-twice", ordinary, whole.end, "," + Bytes(whole.of(json.text)));
  if (node.after < json.nodes[node.parent].after) {
    site.exchange("reordered", ordinary, whole, whole_span(json.nodes[node.after]));
  }
  if (node.key.size() <= 2) return;
  const std::string_view key = node.key.of(json.text);
  const Bytes rival = fmt::format("{}:{}", key, another_value(json, index));
  const EditSite twice = site.as(duplicate_key);
  twice.insert("duplicate-after", telling, whole.end, "," + rival);
  twice.insert("duplicate-before", telling, whole.begin, rival + ",");
  twice.insert("duplicate-null", rare, whole.end, fmt::format(",{}:null", key));
  site.vary_key(inside(node.key), node.span);
  site.replace("key-upper-case", ordinary, node.key, to_upper(key));
  site.replace("key-empty", rare, inside(node.key), "");
  for (const std::string_view odd : {" ", ".x", ":", "\\n", "\\\"", "\xc3\xa9"}) {
    site.insert("odd-key", ordinary, node.key.end - 1, odd);
  }
  escape_first_letter(site, "escaped-key", inside(node.key));
  site.as(anywhere).replace("key-unquoted", rare, node.key, inside(node.key).of(json.text));
  site.as(anywhere).replace("spaced-colon", ordinary, {node.key.end, node.span.begin}, " \t: ");
}

void vary_container(const EditSite& site, const Json& json, std::size_t index) {
  const JsonNode& node = json.nodes[index];
  const std::size_t close = node.span.end - 1;
  const Bytes comma = node.after > index + 1 ? "," : "";
  if (node.type == JsonType::object) {
    const EditSite unknown = site.as("unknown key");
    const Bytes key = fmt::format("{}\"{}\":", comma, unknown_word);
    unknown.insert("unknown-key", telling, close, key + "1");
    unknown.insert("unknown-flag", ordinary, close, key + "true");
    unknown.insert("unknown-text-key", ordinary, close, key + R"("x")");
    unknown.insert("unknown-null-key", ordinary, close, comma + R"("x":null)");
    unknown.insert("unknown-key-first", rare, node.span.begin + 1, R"("x":{"y":[]})" + comma);
    site.insert("proto-key", ordinary, close, comma + R"("__proto__":{})");
    site.insert("empty-key", rare, close, comma + R"("":1)");
  } else {
    site.insert("extra-element", telling, close, comma + "null");
    site.insert("many-elements", ordinary, node.span.begin + 1, "0,").repeat = comma.empty() ? 1 : 300;
  }
  const EditSite syntax = site.as(anywhere);
  syntax.insert("trailing-comma", telling, close, ",");
  syntax.insert("comment", ordinary, close, "/*x*/");
  syntax.insert("inner-carriage-return", rare, close, "\r");
  syntax.insert("inner-line-feed", ordinary, close, "\n");
  syntax.insert("inner-form-feed", rare, close, "\f");
  syntax.replace("unclosed", telling, {close, close + 1}, "");
}

void reduce_container(const EditSite& site, const Json& json, std::size_t index) {
  const Span span = json.nodes[index].span;
  const std::vector<std::size_t> children = json.children(index);
  for (const Span range : halving_ranges(children.size(), 32)) {
    Span gone{removable_span(json, children[range.begin]).begin,
              removable_span(json, children[range.end - 1]).end};
    if (range.end == children.size()) {
      gone.begin = range.begin == 0 ? span.begin + 1 : json.nodes[children[range.begin - 1]].span.end;
    }
    site.reduce(gone);
  }
  // Skipping 1, 2, 4 and more levels, deep nesting goes in a few rounds.
  for (std::size_t skip = 1; index + skip < json.nodes[index].after; skip = skip < 4 ? skip + 1 : skip * 2) {
    site.reduce(span, json.raw(index + skip));
  }
}

}  // namespace

void add_json_edits(const EditSite& site) { for_each_value(site, vary_json); }
void add_json_reductions(const EditSite& site) { for_each_value(site, reduce_json); }

void vary_json(const EditSite& site, const Json& json) {
  const std::size_t stride = 1 + json.nodes.size() / most_nodes;
  for (std::size_t index = 0; index < json.nodes.size(); index += stride) {
    const EditSite member = site.at(json.key(index));
    vary_value(member, json, index);
    if (index > 0) vary_member(member, json, index);
    if (json.nodes[index].is_container()) vary_container(member, json, index);
  }
  const EditSite after = site.as("text after a value");
  after.insert_each(trailers, json.nodes[0].span.end);
  after.insert("value-twice", ordinary, json.nodes[0].span.end, json.raw(0));
}

void reduce_json(const EditSite& site, const Json& json) {
  std::vector<Edit>& edits = site.edits.list;
  const auto old = std::ssize(edits);
  for (std::size_t index = 0; index < std::min(json.nodes.size(), most_nodes); ++index) {
    const JsonNode& node = json.nodes[index];
    const bool is_string = node.type == JsonType::string;
    if (node.is_container()) reduce_container(site, json, index);
    if (node.span.size() > 1 && !is_string) site.reduce(node.span, "0");
    if (!is_string && node.type != JsonType::number) continue;
    const Span content = is_string ? inside(node.span) : node.span;
    for (const Span range : halving_ranges(content.size(), 32)) {
      site.reduce({content.begin + range.begin, content.begin + range.end});
    }
  }
  const Span root = json.nodes[0].span;
  const bool was_utf8 = is_utf8(json.raw(0));
  const auto breaks = [&](const Edit& edit) {
    const Bytes result =
        Bytes(json.raw(0)).replace(edit.span.begin - root.begin, edit.span.size(), edit.text);
    return !parse_json(result) || (was_utf8 && !is_utf8(result));
  };
  edits.erase(std::remove_if(edits.begin() + old, edits.end(), breaks), edits.end());
}

}  // namespace wireprobe
