#pragma once

#include "diff/noise/varying.hpp"

// A date, or a time of day with no seconds, is steady within a run. Only an earlier run shows that it moves.

namespace wireprobe::noise {

/// As find_time(), but also "2027-01-04", "4 January 2027", "17:53" and "1/4/2027, 5:53:06 PM".
std::optional<Span> find_date_or_time(std::string_view text, std::size_t from = 0);

/// Whether the bytes hold such a value that may have been taken from this clock.
bool holds_slow_time(std::string_view bytes, WallTime clock);

/// Compares one piece of a field by its distance from each sample's clock, in whole days or minutes. Gives
/// nothing if that does not explain the texts, as with constants or random dates.
std::optional<Contrast> contrast_slow_times(const VaryingField& field, const std::vector<Bytes>& texts);

}  // namespace wireprobe::noise
