#pragma once

#include <string_view>
#include <vector>

#include "diff/classify/site.hpp"
#include "diff/compare.hpp"

namespace wireprobe {

/// Marks what is accepted, and lists the acceptances that are stale and the probes that have changed.
void apply_acceptances(const Recording& recording, const CompareOptions& options, const IgnoredBytes& ignored,
                       Comparison& comparison);

/// Whether accepted.yaml holds this finding from other probes: an entry has its id, or has the same field
/// with the same content. It is for probes that no entry can name, such as those of `fuzz`.
bool is_known(const Recording& recording, const Finding& finding, const std::vector<Acceptance>& accepted);

AcceptedPlace accepted_place(const Recording& recording, const Occurrence& place);

/// The subject as an entry has it that holds everywhere: `.items[3].id` is `.items[*].id`.
Bytes without_indexes(std::string_view subject);

}  // namespace wireprobe
