#pragma once

#include <map>
#include <ranges>

#include "probe/model/basics.hpp"

namespace wireprobe::recorder {

/// Ranges of one connection's requests that do not overlap, each with a number.
class Ranges {
 public:
  using Map = std::map<std::size_t, std::pair<Span, std::size_t>>;

  std::ranges::subrange<Map::const_iterator> overlapping(Span span) const {
    auto first = ranges_.upper_bound(span.begin);
    if (first != ranges_.begin() && std::prev(first)->second.first.end > span.begin) --first;
    return {first, ranges_.lower_bound(span.end)};
  }
  bool add(Span span, std::size_t number) {
    return overlapping(span).empty() && ranges_.emplace(span.begin, std::pair{span, number}).second;
  }

 private:
  Map ranges_;
};

}  // namespace wireprobe::recorder
