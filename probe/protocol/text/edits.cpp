#include "probe/protocol/text/edits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "probe/model/ascii.hpp"
#include "probe/protocol/reader.hpp"

namespace wireprobe {
namespace {

using enum Rank;

constexpr std::size_t most_words = 12;

/// What readers of `key: value` lines take for a flag, a null or nothing special, each in its own way.
constexpr std::array odd_values = std::to_array<Insertion>({
    {"true", ordinary, "true"},
    {"false", ordinary, "false"},
    {"no", telling, "no"},
    {"yes", ordinary, "yes"},
    {"off", ordinary, "off"},
    {"as-zero", ordinary, "0"},
    {"null", ordinary, "null"},
    {"tilde", rare, "~"},
    {"empty-list", ordinary, "[]"},
    {"empty-mapping", rare, "{}"},
});

struct Pair {
  Span key;
  Span value;
  Span removable;  ///< Without these bytes the text is well formed, and lacks the key.
};

/// Bytes beyond ASCII count, so that a lookalike is found like the key that it stands for.
bool is_key_byte(char byte) {
  return is_alphanumeric(byte) || byte == '_' || byte == '-' || byte == '.' || (byte & 0x80) != 0;
}

std::size_t skip(std::string_view bytes, std::size_t at, std::size_t end, bool (*matches)(char)) {
  while (at < end && matches(bytes[at])) ++at;
  return at;
}

/// `key: value` or `key = value`, as in YAML and INI files.
std::optional<Pair> line_pair(std::string_view bytes, const WireLine& line) {
  const std::size_t end = line.text.end;
  std::size_t begin = skip(bytes, line.text.begin, end, is_blank);
  const bool opens_item = bytes.substr(begin).starts_with("- ");
  if (opens_item) begin = skip(bytes, begin + 1, end, is_blank);
  const Span key{begin, skip(bytes, begin, end, is_key_byte)};
  const std::size_t separator = skip(bytes, key.end, end, is_blank);
  if (key.size() == 0 || separator == end) return std::nullopt;
  const Span value{skip(bytes, separator + 1, end, is_blank), end};
  const bool is_form = value.of(bytes).find('&') != Bytes::npos || line.end.size() == 0;
  if (bytes[separator] != ':' && (bytes[separator] != '=' || is_form)) return std::nullopt;
  // Without its first key, an item's next key moves up behind the dash. With none, the item goes.
  const std::size_t next = skip(bytes, line.end.end, bytes.size(), is_blank);
  const bool goes_on = opens_item && next - line.end.end == key.begin - line.text.begin;
  return Pair{key, value, goes_on ? Span{key.begin, next} : Span{line.text.begin, line.end.end}};
}

/// `key=value`, between blanks, `&` or `;`.
std::vector<Pair> word_pairs(std::string_view bytes, Span line) {
  const auto is_value_byte = [](char byte) { return byte != '&' && byte != ';' && !is_blank(byte); };
  std::vector<Pair> pairs;
  for (std::size_t at = line.begin; at < line.end && pairs.size() < most_words; ++at) {
    const Span key{at, skip(bytes, at, line.end, is_key_byte)};
    at = key.end;
    if (key.size() == 0 || at == line.end || bytes[at] != '=') continue;
    const Span value{at + 1, skip(bytes, at + 1, line.end, is_value_byte)};
    at = value.end;
    const bool has_next = at < line.end && bytes[at] == '&';
    const bool has_previous = !has_next && key.begin > line.begin;
    pairs.push_back({key, value, {key.begin - (has_previous ? 1 : 0), value.end + (has_next ? 1 : 0)}});
  }
  return pairs;
}

void vary_quoting(const EditSite& site, Span word) {
  const std::string_view text = word.of(site.bytes());
  if (text.size() > 256) return;
  const EditSite syntax = site.as(anywhere);
  syntax.replace("quoted", telling, word, fmt::format("\"{}\"", text));
  syntax.replace("single-quoted", ordinary, word, fmt::format("'{}'", text));
  syntax.replace("text-after-quote", ordinary, word, fmt::format("\"{}\"x", text));
  syntax.replace("escape-in-quotes", ordinary, word, fmt::format(R"("{}\x41\n")", text));
  syntax.insert("unclosed-quote", ordinary, word.begin, "\"");
  syntax.insert("backslash", rare, word.end, "\\");
  site.replace("empty-quotes", ordinary, word, "\"\"");
}

void vary_words(const EditSite& site, const Node& line) {
  for (std::size_t index = 0; index < std::min(line.children.size(), most_words); ++index) {
    const Span word = line.children[index].span;
    vary_quoting(site.at(fmt::format("{} {}", site.place, index)), word);
    if (index == 0) continue;
    const Span gap{line.children[index - 1].span.end, word.begin};
    site.as(anywhere).replace("tab-between", ordinary, gap, "\t");
    site.as(anywhere).replace("two-spaces", ordinary, gap, "  ");
  }
  site.insert("extra-argument", telling, line.span.end, fmt::format(" {}", unknown_word));
  site.insert("extra-option", ordinary, line.span.end, fmt::format(" {} 1", unknown_word));
  site.insert("extra-number", ordinary, line.span.end, " 1");
  site.replace("no-arguments", ordinary, {line.children[0].span.end, line.span.end}, "");
}

void vary_pair(const EditSite& any, const Pair& pair) {
  const std::string_view bytes = any.bytes();
  const EditSite site = any.at(pair.key.of(bytes));
  site.vary_value(pair.value);
  site.vary_key(pair.key, pair.value);
  vary_quoting(site, pair.value);
  site.replace_with_each(odd_values, pair.value);
  site.replace("missing", telling, pair.removable, "");
  const EditSite syntax = site.as(anywhere);
  syntax.insert("trailing-comment", telling, pair.value.end, " # x");
  syntax.insert("space-before-separator", ordinary, pair.key.end, " ");
  syntax.replace("no-space-after-separator", ordinary, {pair.key.end + 1, pair.value.begin}, "");
  syntax.replace("key-quoted", ordinary, pair.key, fmt::format("\"{}\"", site.place));
  const auto with = [&](Span part, std::string_view text) {
    return Bytes(pair.removable.of(bytes)).replace(part.begin - pair.removable.begin, part.size(), text);
  };
  site.as("unknown key").insert("unknown-key", ordinary, pair.removable.end, with(pair.key, unknown_word));
  const Bytes rival = with(pair.value, opposite_flag(pair.value.of(bytes)).value_or("x"));
  const EditSite twice = site.as(duplicate_key);
  twice.insert("duplicate", ordinary, pair.removable.end, pair.removable.of(bytes));
  twice.insert("duplicate-before", telling, pair.removable.begin, rival);
  twice.insert("duplicate-after", telling, pair.removable.end, rival);
}

}  // namespace

void add_text_edits(const EditSite& site) {
  const Node& root = site.message->root;
  const Node& words = root.form != Node::Form::words && !root.children.empty() ? root.children[0] : root;
  if (words.form != Node::Form::words || words.children.empty()) return;
  const WireLine line = line_at(site.bytes(), root.extent.begin);
  if (const auto pair = line_pair(site.bytes(), line)) {
    site.claim(line.text);
    return vary_pair(site, *pair);
  }
  for (const Pair& pair : word_pairs(site.bytes(), line.text)) vary_pair(site, pair);
  vary_words(site.at(words.children[0].raw().substr(0, 24)), words);
}

}  // namespace wireprobe
