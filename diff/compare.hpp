#pragma once

#include <string>
#include <vector>

#include "diff/finding.hpp"
#include "probe/model/acceptance.hpp"
#include "probe/model/recording.hpp"

namespace wireprobe {

/// Ends the name of a server whose captures come from --against.
constexpr std::string_view stored_suffix = "@stored";

/// How much one `ignore` rule, `compare: false` or one noisy field kept out of the findings.
struct SetAside {
  Bytes cause;  ///< "ignore preset: http", "compare: false", "noise .time"
  std::size_t differences = 0;
};

struct Comparison {
  std::vector<Finding> findings;  ///< Gravest first.
  std::vector<SetAside> set_aside;
  std::vector<std::string> stale;  ///< The ids of acceptances that could have matched here and did not.
  /// Probes in which an accepted difference has other content than before, which may be mere noise.
  std::vector<std::size_t> changed;
};

struct CompareOptions {
  std::vector<Acceptance> accepted;
  /// Compare each server NAME with NAME@stored alone, not with the other servers.
  bool against_stored = false;
  /// The recording holds only some of the script's probes, so an acceptance may match elsewhere.
  bool partial = false;
};

/// Names every difference in a recording. A capture with no samples takes no part.
Comparison compare(const Recording& recording, const CompareOptions& options = {});

/// The probes that need one more sample from fresh servers before the findings can be reported. The caller
/// adds the samples and compares again until none is left. `round` counts these calls from 0.
std::vector<std::size_t> probes_to_confirm(const Recording& recording, const Comparison& comparison,
                                           std::size_t round);

/// The parts of a capture's first sample that are noise or ignored, so that an exact test leaves them out.
std::vector<Span> unsteady_spans(const Recording& recording, std::size_t probe, std::size_t server,
                                 std::size_t entry);

/// The finding whose id starts with `prefix`. Throws Error if there is none or more than one.
const Finding& find_finding(const Comparison& comparison, std::string_view prefix);

}  // namespace wireprobe
