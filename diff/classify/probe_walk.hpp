#pragma once

#include <vector>

#include "diff/classify/site.hpp"
#include "diff/samples.hpp"

namespace wireprobe {

/// Servers that are compared with each other.
using Rivals = std::vector<std::size_t>;

/// Every difference in one probe, within each set of rivals.
Observations observe_probe(const Recording& recording, std::size_t probe, const std::vector<Rivals>& rivals,
                           const IgnoredBytes& ignored);

}  // namespace wireprobe
