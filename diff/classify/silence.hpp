#pragma once

#include "diff/classify/site.hpp"

namespace wireprobe::classify {

/// Observes a probe that no sample answered, or else the first request on each connection that the protocol
/// owes a reply to and that none gave one. The samples need no entries.
void judge_silence(const Probe& probe, std::size_t probe_index, const std::vector<Sample>& samples,
                   ProbeDissector& dissector, Observations& seen);

}  // namespace wireprobe::classify
