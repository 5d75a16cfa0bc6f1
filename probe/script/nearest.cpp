#include "probe/script/nearest.hpp"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <vector>

#include "probe/script/yaml/source.hpp"

namespace wireprobe {
namespace {

constexpr std::size_t longest_word = 200;
constexpr std::size_t longest_list = 20;

/// The word as the eye takes it: with no case, width, accents, spaces or invisible characters.
std::u32string skeleton(std::string_view word) {
  constexpr std::u32string_view foreign = U"аеіјкорсѕухԁһмтвнαεικορτυνχ";
  constexpr std::u32string_view latin = U"aeijkopcsyxdhmtbhaeikoptuvx";
  constexpr auto options =
      UTF8PROC_COMPAT | UTF8PROC_DECOMPOSE | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE | UTF8PROC_STRIPMARK;
  std::u32string out;
  for (const char32_t code : yaml::code_points(word.substr(0, longest_word))) {
    std::array<utf8proc_int32_t, 20> parts{};
    const auto count =
        utf8proc_decompose_char(code, parts.data(), parts.size(), utf8proc_option_t(options), nullptr);
    for (const char32_t part : std::span{parts}.first(std::clamp<utf8proc_ssize_t>(count, 0, parts.size()))) {
      const std::size_t twin = foreign.find(part);
      if (part != U' ') out += twin == std::u32string_view::npos ? part : latin[twin];
    }
  }
  return out;
}

/// Insertions, deletions, changes and swaps of neighbours.
std::size_t distance(std::u32string_view a, std::u32string_view b) {
  std::vector table(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      std::size_t& cost = table[i][j] = i + j;
      if (i == 0 || j == 0) continue;
      cost = std::min(
          {table[i - 1][j] + 1, table[i][j - 1] + 1, table[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        cost = std::min(cost, table[i - 2][j - 2] + 1);
    }
  }
  return table.back().back();
}

}  // namespace

std::string alternatives(std::span<const std::string_view> words) {
  std::string out;
  for (std::size_t index = 0; index < words.size(); ++index) {
    out.append(index == 0 ? "" : index + 1 == words.size() ? " or " : ", ").append(words[index]);
  }
  return out;
}

std::string suggest(std::string_view word, std::span<const std::string_view> valid) {
  if (valid.empty()) return "There is none to choose from.";
  const std::u32string seen = skeleton(word);
  // A word that starts with a valid one, or the reverse, is near it however long the rest is.
  const auto remoteness = [&](std::string_view candidate) {
    const std::u32string other = skeleton(candidate);
    const bool shares_start = seen.size() > 2 && (seen.starts_with(other) || other.starts_with(seen));
    const std::size_t edits = distance(seen, other);
    return std::pair{shares_start ? std::min<std::size_t>(edits, 1) : edits, !shares_start};
  };
  const std::string_view best = *std::ranges::min_element(valid, {}, remoteness);
  if (remoteness(best).first > std::clamp<std::size_t>((seen.size() + 1) / 3, 1, 3)) {
    const std::string all = valid.size() > longest_list ? "" : " Use " + alternatives(valid) + ".";
    return fmt::format("The nearest is {}.{}", yaml::cited(best), all);
  }
  const std::u32string codes = yaml::code_points(word);
  const auto odd = std::ranges::find_if(codes, [](char32_t code) { return code >= 0x7f; });
  if (odd == codes.end()) return fmt::format("Did you mean {}?", yaml::cited(best));
  return fmt::format("Did you mean {}? This holds the character U+{:04X}; type it again.", yaml::cited(best),
                     static_cast<unsigned>(*odd));
}

}  // namespace wireprobe
