#pragma once

#include <vector>

#include "probe/flows/roundtrip/filters.hpp"
#include "probe/report/report.hpp"

namespace wireprobe {

/// One case through one pair of codecs. A `wire` case has no encoder.
struct Trip {
  const Case* item = nullptr;
  const Codec* encoder = nullptr;
  const Codec* decoder = nullptr;
};

/// Every pair that the case goes through.
std::vector<Trip> trips_of(const Case& item, const std::vector<Codec>& codecs);

/// The check of each trip, in the same order. All the encoding is done first, then all the decoding.
std::vector<Check> make_trips(Filters& filters, const std::vector<Trip>& trips);

/// The checks of all the cases through all their pairs, case by case.
std::vector<Check> check_cases(Filters& filters, const std::vector<Case>& cases,
                               const std::vector<Codec>& codecs);

}  // namespace wireprobe
