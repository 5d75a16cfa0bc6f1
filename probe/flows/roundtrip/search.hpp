#pragma once

#include <cstdint>
#include <vector>

#include "probe/flows/roundtrip/trips.hpp"

namespace wireprobe {

/// `count` distinct values, each a few of the fuzzer's JSON operators away from a small value or from the
/// value of one of `examples`. A larger count starts with the same values.
std::vector<Case> generate_cases(std::size_t count, std::uint64_t seed, const std::vector<Case>& examples);

struct ValueSearch {
  std::vector<Check> checks;
  std::size_t repeats = 0;  ///< Failing values that are left out, because they fail as a listed one does.
};

/// Checks generated cases, and puts the smallest value that fails in the same way in place of each failure.
ValueSearch search_values(Filters& filters, std::vector<Case> cases, const std::vector<Codec>& codecs);

}  // namespace wireprobe
