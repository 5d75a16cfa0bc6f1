#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "probe/flows/fuzz/framing.hpp"
#include "probe/flows/fuzz/keys.hpp"
#include "probe/flows/fuzz/operators.hpp"
#include "probe/model/ascii.hpp"

namespace wireprobe {
namespace {

using enum Rank;

constexpr std::size_t most_lines = 32;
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

bool is_number(std::string_view word) {
  if (word.starts_with('-')) word.remove_prefix(1);
  return !word.empty() && is_digit(word[0]) &&
         std::all_of(word.begin(), word.end(), [](char byte) { return is_digit(byte) || byte == '.'; });
}

void vary_quoting(const EditSite& site, std::string_view message, Span word) {
  const std::string_view text = word.of(message);
  if (text.size() > 256) return;
  site.replace("quoted", telling, word, fmt::format("\"{}\"", text));
  site.replace("single-quoted", ordinary, word, fmt::format("'{}'", text));
  site.replace("text-after-quote", ordinary, word, fmt::format("\"{}\"x", text));
  site.replace("escape-in-quotes", ordinary, word, fmt::format(R"("{}\x41\n")", text));
  site.replace("empty-quotes", ordinary, word, "\"\"");
  site.insert("unclosed-quote", ordinary, word.begin, "\"");
  site.insert("backslash", rare, word.end, "\\");
}

void vary_words(std::string_view message, const Line& line, const Dialect& dialect,
                std::vector<Edit>& edits) {
  const std::vector<Span> words = find_words(message, line.text);
  if (words.empty()) return;
  const Bytes verb(words[0].of(message).substr(0, 24));
  for (std::size_t index = 0; index < std::min(words.size(), most_words); ++index) {
    const Span word = words[index];
    const EditSite site{edits, index == 0 ? verb : fmt::format("{} {}", verb, index)};
    add_argument_edits(site, message, word);
    vary_quoting(site, message, word);
    if (index == 0) continue;
    const Span gap{words[index - 1].end, word.begin};
    site.replace("missing", telling, {gap.begin, word.end}, "");
    site.insert("twice", ordinary, word.end, Span{gap.begin, word.end}.of(message));
    site.replace("tab-between", ordinary, gap, "\t");
    site.replace("two-spaces", ordinary, gap, "  ");
    if (index > 1) site.swap("reordered", ordinary, message, words[index - 1], word);
  }
  const EditSite site{edits, verb};
  site.insert("extra-argument", telling, line.text.end, " x");
  site.insert("extra-number", ordinary, line.text.end, " 1");
  site.replace("no-arguments", ordinary, {words[0].end, line.text.end}, "");
  for (const Bytes& other : dialect.verbs)
    EditSite{edits, other}.replace("borrowed", telling, words[0], other);
  if (!dialect.resp) return;
  std::vector<std::string_view> texts;
  texts.reserve(words.size());
  for (const Span word : words) texts.push_back(word.of(message));
  site.replace("as-array", telling, line.whole(), resp_array(texts));
}

void vary_pair(std::string_view message, const KeyedMember& field, std::vector<Edit>& edits) {
  const EditSite site{edits, Bytes(field.key.of(message))};
  add_argument_edits(site, message, field.value);
  vary_quoting(site, message, field.value);
  for (const Insertion& odd : odd_values) site.replace(odd.name, odd.rank, field.value, odd.text);
  site.insert("trailing-comment", telling, field.value.end, " # x");
  site.insert("space-before-separator", ordinary, field.key.end, " ");
  site.replace("no-space-after-separator", ordinary, {field.key.end + 1, field.value.begin}, "");
  site.replace("key-quoted", ordinary, field.key, fmt::format("\"{}\"", site.place));
  site.replace("missing", telling, field.removable, "");
  site.insert("duplicate", ordinary, field.removable.end, field.removable.of(message));
  const Span value{field.value.begin - field.removable.begin, field.value.end - field.removable.begin};
  const Bytes rival =
      Bytes(field.removable.of(message))
          .replace(value.begin, value.size(), opposite_flag(field.value.of(message)).value_or("x"));
  site.insert("duplicate-before", telling, field.removable.begin, rival);
  site.insert("duplicate-after", telling, field.removable.end, rival);
}

void vary_line(std::string_view message, const std::vector<Line>& lines, std::size_t index,
               std::vector<Edit>& edits) {
  const EditSite site{edits, ""};
  const Line& line = lines[index];
  site.replace("line-dropped", telling, line.whole(), "");
  site.insert("line-twice", telling, line.text.begin, line.whole().of(message));
  site.insert("line-indented", ordinary, line.text.begin, " ");
  site.insert("line-after-tab", ordinary, line.text.begin, "\t");
  site.insert("line-commented", ordinary, line.text.begin, "#");
  site.insert("empty-line-inside", ordinary, line.text.begin, line.end.of(message));
  if (index > 0) site.swap("lines-swapped", ordinary, message, lines[index - 1].text, line.text);
}

}  // namespace

void add_argument_edits(const EditSite& site, std::string_view message, Span word) {
  if (is_number(word.of(message))) {
    site.vary_number(message, word);
    site.replace("not-a-number", telling, word, "x");
    site.insert("text-after-number", telling, word.end, "x");
    return;
  }
  site.vary_text("", message, word);
  site.replace("number", ordinary, word, "1");
  site.replace("as-negative", rare, word, "-1");
}

void add_text_edits(std::string_view message, const Dialect& dialect, std::vector<Edit>& edits) {
  const std::vector<Line> lines = find_lines(message);
  const std::vector<KeyedMember> pairs = find_pairs(message);
  const std::size_t stride = 1 + lines.size() / most_lines;
  for (std::size_t index = 0; index < lines.size(); index += stride) {
    const Span text = lines[index].text;
    bool is_pair = false;
    for (const KeyedMember& field : pairs) {
      if (field.key.begin < text.begin || field.key.end > text.end) continue;
      vary_pair(message, field, edits);
      is_pair = is_pair || field.removable.end > text.end;
    }
    if (!is_pair) vary_words(message, lines[index], dialect, edits);
    if (lines.size() > 1) vary_line(message, lines, index, edits);
  }
}

}  // namespace wireprobe
