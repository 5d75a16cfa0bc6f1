#pragma once

#include <optional>
#include <vector>

#include "probe/model/basics.hpp"

namespace wireprobe::noise {

/// A point in time, as a server wrote it.
struct Time {
  double seconds = 0;  ///< Since 1970, or since midnight if it has no date. With no zone, UTC is assumed.
  bool has_date = true;
  Bytes layout;  ///< In words: "a time like 0-0-0T0:0:0", or "milliseconds since 1970".
  Bytes zone;    ///< As written: "Z", "+02:00", "GMT" or nothing.
  std::size_t decimals = 0;

  /// In seconds. A time with no date is taken to be within twelve hours.
  double ahead_of(WallTime clock) const;
};

/// The first time from `from` on that is written as in ISO 8601, HTTP, asctime or a log, or as "17:53:06".
std::optional<Span> find_time(std::string_view text, std::size_t from = 0);

/// If all of `text` is such a time, or counts seconds, ms, µs or ns from 1970 to a year from 2001 to 2128.
std::optional<Time> read_time(std::string_view text);

/// Whether the bytes hold a time that was likely taken from this clock: now, or up to a year ahead.
bool holds_time_near(std::string_view bytes, WallTime clock);

/// Rounded, so that it is the same in every run: "now", "in 15 min", "5 h ago".
Bytes describe_distance(double seconds);

}  // namespace wireprobe::noise
