#pragma once

#include <vector>

#include "diff/compare.hpp"

namespace wireprobe {

/// The probes to replay on fresh servers before the findings can be reported, each as often as it is listed.
/// The caller adds the samples and compares again until none is left. A probe's second sample must be taken
/// at least a second after its first; it is never asked for together with a third.
///
/// Usually one probe that shows a finding is sampled until luck is ruled out, and stands for the others. With
/// `each_probe_alone`, every probe must do that for itself.
std::vector<std::size_t> samples_wanted(const Recording& recording, const Comparison& comparison,
                                        bool each_probe_alone = false);

}  // namespace wireprobe
