#include "probe/flows/fuzz/edit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "probe/flows/fuzz/framing.hpp"
#include "probe/model/ascii.hpp"
#include "probe/model/text.hpp"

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

std::optional<LengthFrame> frame_around(std::string_view message, Span span) {
  for (const LengthFrame& frame : find_frames(message)) {
    if (frame.content.begin <= span.begin && span.end <= frame.content.end) return frame;
  }
  return std::nullopt;
}

}  // namespace

void EditSite::swap(std::string_view name, Rank rank, std::string_view message, Span first,
                    Span second) const {
  const Span between{first.end, second.begin};
  replace(name, rank, {first.begin, second.end},
          fmt::format("{}{}{}", second.of(message), between.of(message), first.of(message)));
}

void EditSite::lengthen(std::string_view name, Span span, char filler) const {
  for (const std::size_t power : {16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768, 65536}) {
    for (const std::size_t length : {power - 1, power, power + 1}) {
      if (length <= span.size()) continue;
      // One that is just too long for a limit is too long for every lower limit as well.
      const bool is_common = power == 256 || power == 4096 || power == 65536;
      const Rank rank = is_common ? (length > power ? telling : ordinary) : rare;
      insert(fmt::format("{}-{}", name, length), rank, span.end, {&filler, 1}).repeat = length - span.size();
    }
  }
}

void EditSite::vary_text(std::string_view prefix, std::string_view message, Span span) const {
  const auto named = [&](std::string_view name) { return fmt::format("{}{}", prefix, name); };
  const std::string_view text = span.of(message);
  replace(named("empty"), telling, span, "");
  if (text.size() <= 256) {
    if (to_upper(text) != text) replace(named("upper-case"), telling, span, to_upper(text));
    if (to_lower(text) != text) replace(named("lower-case"), telling, span, to_lower(text));
  }
  if (text.size() > 1) {
    replace(named("capitalised"), rare, span, to_upper(text.substr(0, 1)) + to_lower(text.substr(1)));
    replace(named("shortened"), ordinary, {span.end - 1, span.end}, "");
  }
  insert(named("extended"), telling, span.end, "x");
  insert(named("leading-space"), ordinary, span.begin, " ");
  insert(named("trailing-space"), telling, span.end, " ");
  for (const Insertion& odd : odd_characters) insert(named(odd.name), odd.rank, span.end, odd.text);
  insert(named("nul-then-text"), ordinary, span.end, "\0x"sv);
  insert(named("cut-character"), telling, span.end, "\xe2\x82\xac").cut = 1;
  lengthen(named("length"), span);
}

void EditSite::vary_number(std::string_view message, Span span) const {
  for (const Insertion& odd : odd_numbers) replace(odd.name, odd.rank, span, odd.text);
  const std::size_t digits = span.begin + (message[span.begin] == '-' ? 1 : 0);
  insert("leading-zero", telling, digits, "0");
  replace("plus-sign", ordinary, {span.begin, digits}, "+");
  const auto whole = whole_number<std::int32_t>(span.of(message));
  if (!whole) return;
  insert("point-zero", telling, span.end, ".0");
  insert("bare-point", rare, span.end, ".");
  insert("exponent-zero", rare, span.end, "e0");
  replace("one-more", ordinary, span, std::to_string(std::int64_t{*whole} + 1));
  replace("one-less", ordinary, span, std::to_string(std::int64_t{*whole} - 1));
  replace("negated", ordinary, span, std::to_string(-std::int64_t{*whole}));
}

Bytes replaced(std::string_view message, Span span, std::string_view text) {
  Bytes result = Bytes(message).replace(span.begin, span.size(), text);
  if (const auto frame = frame_around(message, span); frame && text.size() != span.size()) {
    result.replace(frame->length.begin, frame->length.size(),
                   frame->spell(frame->content.size() - span.size() + text.size()));
  }
  return result;
}

Bytes edited(std::string_view message, const Edit& edit) {
  Bytes text;
  for (std::size_t count = 0; count < edit.repeat; ++count) text += edit.text;
  return replaced(message, edit.span, text);
}

std::size_t edited_offset(std::string_view message, const Edit& edit) {
  return edited(message, edit).size() - (message.size() - edit.span.end) - edit.text.size() * edit.repeat;
}

}  // namespace wireprobe
