#include "probe/protocol/edits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "probe/model/ascii.hpp"
#include "probe/model/text.hpp"
#include "probe/protocol/rewrite.hpp"

namespace wireprobe {
namespace {

using enum Rank;
using namespace std::string_view_literals;

constexpr std::array odd_characters = std::to_array<Insertion>({
    {"bad-utf8", telling, "\xff"},
    {"nul", telling, "\0"sv},
    {"non-ascii", telling, "\xc3\xa9"},
    {"emoji", telling, "\xf0\x9f\x98\x80"},
    {"tab", ordinary, "\t"},
    {"control-byte", ordinary, "\x01"},
    {"delete-byte", rare, "\x7f"},
    {"carriage-return", ordinary, "\r"},
    {"line-feed", rare, "\n"},
    {"combining-accent", ordinary, "e\xcc\x81"},
    {"line-separator", ordinary, "\xe2\x80\xa8"},
    {"next-line", rare, "\xc2\x85"},
    {"no-break-space", rare, "\xc2\xa0"},
    {"sharp-s", rare, "\xc3\x9f"},
    {"replacement-character", rare, "\xef\xbf\xbd"},
    {"noncharacter", rare, "\xef\xbf\xbf"},
    {"unfinished-utf8", ordinary, "\xe2\x82"},
    {"overlong-utf8", rare, "\xc0\xaf"},
    {"utf8-surrogate", rare, "\xed\xa0\x80"},
    {"markup", ordinary, "<&>'/"},
    {"format-string", rare, "%s%d"},
    {"percent-escape", rare, "%41"},
    {"wildcard", rare, "*"},
    {"punctuation", ordinary, ":,;=|.#"},
});

constexpr std::array odd_numbers = std::to_array<Insertion>({
    {"fraction", telling, "2.5"},
    {"zero", telling, "0"},
    {"negative", telling, "-1"},
    {"one", ordinary, "1"},
    {"minus-two", ordinary, "-2"},
    {"hundred", ordinary, "100"},
    {"negative-zero", telling, "-0"},
    {"negative-zero-fraction", ordinary, "-0.0"},
    {"tenth", ordinary, "0.1"},
    {"negative-fraction", rare, "-1.5"},
    {"long-fraction", ordinary, "0.1234567890123456789012"},
    {"exponent", telling, "1e2"},
    {"capital-exponent", rare, "1E+2"},
    {"small-exponent", ordinary, "1e-7"},
    {"large-exponent", ordinary, "1e21"},
    {"overflow", ordinary, "1e400"},
    {"underflow", rare, "1e-400"},
    {"2e8", rare, "256"},
    {"2e16", rare, "65536"},
    {"2e31-less-1", ordinary, "2147483647"},
    {"2e31", telling, "2147483648"},
    {"below-int32", ordinary, "-2147483649"},
    {"2e32", ordinary, "4294967296"},
    {"2e53-plus-1", telling, "9007199254740993"},
    {"2e63-less-1", ordinary, "9223372036854775807"},
    {"2e63", telling, "9223372036854775808"},
    {"least-int64", rare, "-9223372036854775808"},
    {"below-int64", rare, "-9223372036854775809"},
    {"2e64", ordinary, "18446744073709551616"},
    {"thirty-digits", rare, "123456789012345678901234567890"},
    {"nan", telling, "NaN"},
    {"infinity", ordinary, "Infinity"},
    {"negative-infinity", rare, "-Infinity"},
    {"inf", rare, "inf"},
    {"hexadecimal", ordinary, "0x10"},
    {"digit-separator", rare, "1_0"},
    {"bare-fraction", rare, ".5"},
    {"lone-minus", rare, "-"},
    {"arabic-digit", rare, "\xd9\xa1"},
});

bool is_number(std::string_view word) {
  if (word.starts_with('-')) word.remove_prefix(1);
  return !word.empty() && is_digit(word[0]) &&
         std::ranges::all_of(word, [](char byte) { return is_digit(byte) || byte == '.'; });
}

/// Each with the name of its operator. The first and the last are the most deceiving.
std::vector<std::pair<std::string_view, Bytes>> lookalikes_of(const Bytes& key) {
  constexpr std::string_view latin = "aceijopsxyABCEHKMOPT";
  constexpr std::string_view cyrillic = "асеіјорѕхуАВСЕНКМОРТ";
  std::vector<std::pair<std::string_view, Bytes>> keys{{"zero-width-key", key + "\u200b"},
                                                       {"combining-key", key + "\u034f"},
                                                       {"hangul-filler-key", key + "\u3164"},
                                                       {"variation-selector-key", key + "\ufe0f"}};
  if (const std::size_t at = key.find_first_of(latin); at != Bytes::npos) {
    keys.emplace_back("cyrillic-key", Bytes(key).replace(at, 1, cyrillic.substr(2 * latin.find(key[at]), 2)));
  }
  const std::size_t at = std::ranges::find_if(key, is_letter) - key.begin();
  if (at == key.size()) return keys;
  const int code = 0xff01 + key[at] - '!';  // The fullwidth forms repeat ASCII from U+FF01 on.
  const Bytes wide{'\xef', static_cast<char>(0x80 | (code >> 6 & 0x3f)),
                   static_cast<char>(0x80 | (code & 0x3f))};
  keys.emplace_back("fullwidth-key", Bytes(key).replace(at, 1, wide));
  keys.emplace_back("other-case-key", key).second[at] ^= 'a' - 'A';
  return keys;
}

}  // namespace

Bytes Edit::whole_text() const {
  Bytes whole;
  for (std::size_t count = 0; count < repeat; ++count) whole += text;
  return whole;
}

Bytes Edit::result() const {
  if (make) return make();
  if (message != nullptr) return rewrite(*message, *source, span, whole_text());
  return Bytes(source->bytes()).replace(span.begin, span.size(), whole_text());
}

bool Region::holds(const Source* inner, Span part) const {
  for (; inner != source; inner = inner->parent()) {
    if (inner->parent() == nullptr) return false;
    part = inner->in_parent(part);
  }
  return span.begin <= part.begin && part.end <= span.end;
}

Edit& EditSite::replace(std::string_view name, Rank rank, Span span, std::string_view text) const {
  Edit& edit = edits.list.emplace_back(
      Edit{{std::string(name), rank, place, family}, message, source, span, Bytes(text)});
  const auto lines_in = [](std::string_view part) { return std::ranges::count(part, '\n'); };
  if (lines_in(text) > lines_in(source->raw(span)) && bytes().find('\n') + 1 == bytes().size()) {
    edit.what.family = several_in_one_write;
  }
  if (text == "\r") edit.what.family = "bare CR";
  return edit;
}

void EditSite::replace_with_each(std::span<const Insertion> table, Span span) const {
  for (const auto& [name, rank, text] : table) {
    if (text != source->raw(span)) replace(name, rank, span, text);
  }
}

void EditSite::exchange(std::string_view name, Rank rank, Span first, Span second) const {
  if (first.end > second.begin) return;
  replace(
      name, rank, {first.begin, second.end},
      fmt::format("{}{}{}", source->raw(second), source->raw({first.end, second.begin}), source->raw(first)));
}

void EditSite::lengthen(std::string_view name, Span span, char filler) const {
  const EditSite site = as(fmt::format("{} {}", name, place));
  for (std::size_t power = 16; power <= 65536; power *= 2) {
    for (const std::size_t length : {power - 1, power, power + 1}) {
      if (length <= span.size()) continue;
      // One that is just too long for a limit is too long for every lower limit as well.
      const bool is_common = power == 256 || power == 4096 || power == 65536;
      const Rank rank = is_common ? (length > power ? telling : ordinary) : rare;
      site.insert(fmt::format("{}-{}", name, length), rank, span.end, {&filler, 1}).repeat =
          length - span.size();
    }
  }
}

void EditSite::vary_text(Span span) const {
  const std::string_view text = source->raw(span);
  replace("empty", telling, span, "");
  if (text.size() <= 256 && text.find("${") == Bytes::npos) {
    replace("upper-case", telling, span, to_upper(text));
    replace("lower-case", telling, span, to_lower(text));
    if (text.size() > 1) {
      replace("capitalised", rare, span, to_upper(text.substr(0, 1)) + to_lower(text.substr(1)));
      replace("shortened", ordinary, {span.end - 1, span.end}, "");
    }
  }
  replace("unknown-word", ordinary, span, unknown_word);
  insert("extended", telling, span.end, "x");
  insert("leading-space", ordinary, span.begin, " ");
  insert("trailing-space", telling, span.end, " ");
  const EditSite odd = as(anywhere);
  odd.insert_each(odd_characters, span.end);
  odd.insert("nul-then-text", ordinary, span.end, "\0x"sv);
  odd.insert("cut-character", telling, span.end, "\xe2\x82\xac").cut = 1;
  lengthen("length", span);
}

void EditSite::vary_number(Span span) const {
  replace_with_each(odd_numbers, span);
  const std::size_t digits = span.begin + (bytes()[span.begin] == '-' ? 1 : 0);
  const EditSite spelling = as(anywhere);
  spelling.insert("leading-zero", telling, digits, "0");
  spelling.replace("plus-sign", ordinary, {span.begin, digits}, "+");
  const auto whole = whole_number<std::int32_t>(source->raw(span));
  if (!whole) return;
  spelling.insert("point-zero", telling, span.end, ".0");
  spelling.insert("bare-point", rare, span.end, ".");
  spelling.insert("exponent-zero", rare, span.end, "e0");
  replace("one-more", ordinary, span, std::to_string(std::int64_t{*whole} + 1));
  replace("one-less", ordinary, span, std::to_string(std::int64_t{*whole} - 1));
  replace("negated", ordinary, span, std::to_string(-std::int64_t{*whole}));
}

void EditSite::vary_value(Span span) const {
  if (is_number(source->raw(span))) {
    vary_number(span);
    replace("not-a-number", telling, span, "x");
    insert("text-after-number", telling, span.end, "x");
  } else {
    vary_text(span);
    replace("number", ordinary, span, "1");
    replace("as-negative", rare, span, "-1");
  }
}

void EditSite::vary_key(Span key, Span value) const {
  const Bytes real(source->raw(key));
  const EditSite site = at(real).as("lookalike " + real);
  const auto lookalikes = lookalikes_of(real);
  for (const auto& [name, lookalike] : lookalikes) {
    const bool is_telling = name == lookalikes.front().first || name == lookalikes.back().first;
    site.replace(name, is_telling ? telling : ordinary, key, lookalike).swap = {real, lookalike};
  }
  // A flag may have the value that it would have anyway, and then it is not missed.
  const auto opposite = opposite_flag(source->raw(value));
  if (!opposite || value.begin < key.end) return;
  const Bytes& lookalike = lookalikes.front().second;
  const Bytes flipped = fmt::format("{}{}{}", lookalike, source->raw({key.end, value.begin}), *opposite);
  site.replace("flipped-zero-width-key", telling, {key.begin, value.end}, flipped).swap = {real, lookalike};
}

std::optional<Bytes> opposite_flag(std::string_view value) {
  if (value == "true") return "false";
  if (value == "false") return "true";
  return std::nullopt;
}

std::vector<Region> content_of(const Message& message) {
  std::vector<Region> regions;
  for (const FoundField& field : all_fields(message)) {
    const Source* source = field.node->source;
    const bool is_new = std::ranges::count(regions, source, &Region::source) == 0;
    if (source != message.root.source && is_new) regions.push_back({source, source->all()});
  }
  if (regions.empty()) regions.push_back({message.root.source, message.root.extent});
  return regions;
}

std::vector<Span> halving_ranges(std::size_t size, std::size_t most) {
  std::vector<Span> ranges;
  for (std::size_t length = size; length > 0 && ranges.size() < most; length /= 2) {
    for (std::size_t begin = 0; begin < size; begin += length) {
      ranges.push_back({begin, std::min(size, begin + length)});
    }
  }
  return ranges;
}

}  // namespace wireprobe
