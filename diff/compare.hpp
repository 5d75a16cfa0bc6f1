#pragma once

#include <map>
#include <string>
#include <vector>

#include "diff/finding.hpp"
#include "diff/samples.hpp"
#include "probe/model/acceptance.hpp"
#include "probe/model/recording.hpp"

namespace wireprobe {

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
  /// Probes with a hint of a difference that only more samples could make a finding.
  std::vector<std::size_t> doubtful;
  /// By Occurrence::topic: in how many places it varied.
  std::map<Bytes, std::size_t> noisy_topics;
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

/// The parts of a capture's first sample that are noise or ignored, so that an exact test leaves them out.
std::vector<Span> unsteady_spans(const Recording& recording, std::size_t probe, std::size_t server,
                                 std::size_t entry);

/// The finding whose id starts with `prefix`. Throws Error if there is none or more than one.
const Finding& find_finding(const Comparison& comparison, std::string_view prefix);

}  // namespace wireprobe
