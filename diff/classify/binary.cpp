#include "diff/classify/binary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>

#include "diff/classify/binary_hunks.hpp"
#include "probe/model/text.hpp"

namespace wireprobe {
namespace {

/// With fewer equal bytes between them, two differences are likely to be in one field.
constexpr std::size_t least_distance = 3;
constexpr std::size_t most_places = 6;

using Strings = std::span<const std::string_view>;
/// For each string, the spans that stand for one another.
using Place = std::vector<std::vector<Span>>;

Span hull(const std::vector<Span>& spans) { return {spans.front().begin, spans.back().end}; }

/// The parts of the first string in which any other differs from it. Those that meet are one.
std::vector<Span> disputed_spans(const std::vector<std::vector<Hunk>>& hunks) {
  std::vector<Span> all;
  for (const auto& own : hunks) std::ranges::transform(own, std::back_inserter(all), &Hunk::left);
  std::ranges::sort(all);
  std::vector<Span> joined;
  for (const Span span : all) {
    if (joined.empty() || joined.back().end < span.begin) joined.push_back(span);
    joined.back().end = std::max(joined.back().end, span.end);
  }
  return joined;
}

/// What another string has in place of each disputed span.
std::vector<Span> counterparts(const std::vector<Span>& disputed, const std::vector<Hunk>& hunks) {
  std::vector<Span> spans;
  auto next = hunks.begin();
  Hunk passed;
  const auto shifted = [&](std::size_t offset) { return offset - passed.left.end + passed.right.end; };
  for (const Span span : disputed) {
    const std::size_t begin = shifted(span.begin);
    for (; next != hunks.end() && next->left.end <= span.end; ++next) passed = *next;
    spans.push_back({begin, shifted(span.end)});
  }
  return spans;
}

void absorb(Place& place, const Place& later) {
  for (std::size_t value = 0; value < place.size(); ++value)
    place[value].insert(place[value].end(), later[value].begin(), later[value].end());
}

std::vector<Place> places_of(Strings values) {
  std::vector<std::vector<Hunk>> hunks;
  for (const std::string_view& value : values) {
    const auto twin = static_cast<std::size_t>(std::ranges::find(values, value) - values.begin());
    hunks.push_back(twin < hunks.size() ? hunks[twin] : hunks_between(values[0], value));
  }
  const std::vector<Span> disputed = disputed_spans(hunks);
  std::vector<Place> runs(disputed.size());
  for (const auto& own : hunks) {
    const std::vector<Span> spans = counterparts(disputed, own);
    for (std::size_t run = 0; run < runs.size(); ++run) runs[run].push_back({spans[run]});
  }
  std::vector<Place> places;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    if (run > 0 && disputed[run].begin - disputed[run - 1].end < least_distance) {
      absorb(places.back(), runs[run]);
    } else {
      places.push_back(std::move(runs[run]));
    }
  }
  return places;
}

/// Whether `length` is a number, in either byte order, that differs by just as much as the size of `content`.
bool is_length_of(const Place& length, const Place& content, Strings values) {
  const std::size_t width = hull(length[0]).size();
  if (width == 0 || width > 4) return false;
  const auto excess = [&](std::size_t value, bool big_endian) {
    Bytes digits(hull(length[value]).of(values[value]));
    if (!big_endian) std::ranges::reverse(digits);
    std::uint64_t number = 0;
    for (const char digit : digits) number = number << 8 | static_cast<unsigned char>(digit);
    return std::pair{digits.size(), number - hull(content[value]).size()};
  };
  return std::ranges::any_of(std::initializer_list<bool>{true, false}, [&](bool big_endian) {
    for (std::size_t value = 1; value < values.size(); ++value) {
      if (excess(value, big_endian) != excess(0, big_endian)) return false;
    }
    return true;
  });
}

/// From the end, since a length may count another length with its content.
void join_lengths_to_contents(std::vector<Place>& places, Strings values) {
  for (std::size_t content = places.size(); content-- > 1;) {
    if (!is_length_of(places[content - 1], places[content], values)) continue;
    absorb(places[content - 1], places[content]);
    places.erase(places.begin() + static_cast<std::ptrdiff_t>(content));
  }
}

BytesDifference describe(Place place, Strings values) {
  BytesDifference difference;
  std::size_t offset = Bytes::npos;
  for (std::size_t value = 0; value < values.size(); ++value) {
    difference.contents.push_back(hull(place[value]).of(values[value]));
    offset = std::min(offset, place[value].front().begin);
  }
  difference.topic = difference.subject = fmt::format("byte {}", offset);
  const auto starts_alike = [&](std::string_view value) {
    return value.substr(0, 1) == values[0].substr(0, 1);
  };
  if (std::ranges::all_of(values, starts_alike))
    difference.topic += " after " + to_hex(values[0].substr(0, 1));
  difference.marks = std::move(place);
  return difference;
}

}  // namespace

std::vector<BytesDifference> binary_differences(Strings values) {
  if (values.empty()) return {};
  std::vector<Place> places = places_of(values);
  join_lengths_to_contents(places, values);
  if (places.size() > most_places) {
    for (std::size_t later = 1; later < places.size(); ++later) absorb(places[0], places[later]);
    places.resize(1);
  }
  std::vector<BytesDifference> differences;
  differences.reserve(places.size());
  for (Place& place : places) differences.push_back(describe(std::move(place), values));
  return differences;
}

}  // namespace wireprobe
