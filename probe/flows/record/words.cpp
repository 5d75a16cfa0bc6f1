#include "probe/flows/record/words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "probe/model/ascii.hpp"
#include "probe/model/regex.hpp"
#include "probe/model/text.hpp"

namespace wireprobe::recorder {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t npos = std::string_view::npos;
/// From the coarsest to the finest. A token may hold those that come later, as base64 holds `/`.
constexpr std::array separators{" \t\r\n\0,;\"'<>()[]{}&?#\\"sv, "="sv, "/"sv, ":@|"sv, "."sv};

void visit_pieces(std::string_view text, Span piece, std::size_t level,
                  const std::function<bool(Span)>& visit) {
  if (piece.size() == 0 || visit(piece)) return;
  const std::string_view start = text.substr(0, piece.end);
  for (; level < separators.size(); ++level) {
    // What ends in `=` keeps that: it may be base64.
    const std::string_view searched =
        start.substr(0, separators[level] == "=" ? start.find_last_not_of('=') + 1 : npos);
    std::size_t begin = piece.begin;
    for (auto cut = searched.find_first_of(separators[level], begin); cut != npos;
         cut = searched.find_first_of(separators[level], begin)) {
      visit_pieces(text, {begin, cut}, level + 1, visit);
      begin = cut + 1;
    }
    if (begin > piece.begin) return visit_pieces(text, {begin, piece.end}, level + 1, visit);
  }
}

/// The word before an offset, and the punctuation after that word, as far as they are on the line.
std::pair<std::string_view, std::string_view> context_of(std::string_view text, std::size_t offset) {
  constexpr std::size_t longest_word = 30;
  constexpr std::size_t longest_gap = 8;
  std::size_t gap = offset;
  while (gap > 0 && offset - gap < longest_gap && !is_alphanumeric(text[gap - 1]) &&
         !is_line_end(text[gap - 1]))
    --gap;
  std::size_t word = gap;
  while (word > 0 && gap - word < longest_word && (is_letter(text[word - 1]) || text[word - 1] == '_'))
    --word;
  if (word > 0 && is_alphanumeric(text[word - 1])) word = gap;  // It is the tail of an id.
  return {Span{word, gap}.of(text), Span{gap, offset}.of(text)};
}

std::string group_for(std::string_view text, Span value) {
  const std::string_view next = text.substr(value.end, 1);
  if (next.empty() || is_space(next[0])) {
    return value.of(text).find_first_of(" \t") == npos ? R"((\S+))" : R"(([^\r\n]+))";
  }
  const std::string end = Regex::quote(next);
  return next == "\"" || next == "'" ? fmt::format("([^{0}]+){0}", end) : fmt::format(R"(([^\s{}]+))", end);
}

}  // namespace

void for_each_piece(std::string_view text, const std::function<bool(Span)>& visit) {
  visit_pieces(text, {0, text.size()}, 0, visit);
}

Bytes replace_all(Bytes text, std::string_view what, std::string_view with) {
  for (auto at = text.find(what); at != npos && !what.empty(); at = text.find(what, at + with.size()))
    text.replace(at, what.size(), with);
  return text;
}

std::vector<Span> places_of(std::string_view value, std::string_view text) {
  constexpr std::size_t shortest_inside_a_word = 10;
  std::vector<Span> places;
  const auto joins = [&](std::size_t at) {
    return at > 0 && at < text.size() && is_alphanumeric(text[at - 1]) && is_alphanumeric(text[at]);
  };
  const bool is_distinct =
      value.size() >= shortest_inside_a_word ||
      (value.size() > 5 && !std::ranges::all_of(value, is_letter) && !std::ranges::all_of(value, is_digit));
  for (auto at = text.find(value); at != std::string_view::npos && !value.empty();
       at = text.find(value, at + value.size())) {
    if (is_distinct || (!joins(at) && !joins(at + value.size()))) places.push_back({at, at + value.size()});
  }
  return places;
}

std::vector<std::string> words_of(std::string_view text) {
  static const Regex word{"[A-Z]?[a-z]+|[A-Z]+"};
  std::vector<std::string> words;
  for (auto match = word.search(text); match; match = word.search(text, match->whole.end))
    words.push_back(to_lower(match->whole.of(text)));
  return words;
}

bool names_a_handle(std::string_view field) {
  static const Regex handle{
      "^(?:(?:msg|session|job|user|order|s|u|uu|gu|ul)?ids?|pk|token|cursor|etag|nonce|session|ticket|handle)"
      "$"};
  const std::vector<std::string> words = words_of(field);
  return (!words.empty() && handle.search(words.back())) || std::ranges::count(words, "cookie") > 0 ||
         std::ranges::count(words, "location") > 0;
}

std::optional<std::string> regex_for(std::string_view text, Span value,
                                     const std::function<bool(std::string_view word)>& may_quote) {
  constexpr std::size_t most_skipped = 100;
  const auto [word, gap] = context_of(text, value.begin);
  std::string before = Regex::quote(may_quote(word) ? Bytes{word}.append(gap) : Bytes{gap});
  if (before.empty())
    before = value.begin == 0 || text[value.begin - 1] == '\n'
                 ? "(?m:^)"
                 : Regex::quote(text.substr(value.begin - 1, 1));
  const std::string pattern = before + group_for(text, value);
  const Regex regex{pattern};
  std::size_t skipped = 0;
  auto match = regex.search(text);
  for (; match && match->group.begin < value.begin && skipped < most_skipped; ++skipped)
    match = regex.search(text, match->whole.end);
  if (!match || match->group != value) return std::nullopt;
  return skipped == 0 ? pattern : fmt::format("(?:(?s:.*?){}){{{}}}", pattern, skipped + 1);
}

}  // namespace wireprobe::recorder
