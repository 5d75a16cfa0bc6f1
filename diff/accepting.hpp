#pragma once

#include "diff/classify/site.hpp"
#include "diff/compare.hpp"

namespace wireprobe {

/// Marks what is accepted, and lists the acceptances that are stale and the probes that have changed.
void apply_acceptances(const Recording& recording, const CompareOptions& options, const IgnoredBytes& ignored,
                       Comparison& comparison);

}  // namespace wireprobe
