#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "probe/model/recording.hpp"

/// The text of a capture file, as docs/captures.md gives it. Every later release must read formats 1 and 2.
namespace wireprobe {

constexpr std::string_view capture_heading = "wireprobe capture ";

/// What a probe's capture files have in common, worked out once for all servers.
struct ProbeSummary {
  explicit ProbeSummary(const Probe& probe);

  std::string fingerprint;
  std::vector<std::string> steps;  ///< What each step does, in one short line, for people to read.
};

std::string format_capture(const ProbeSummary& probe, const Capture& capture);

struct StoredCapture {
  std::string fingerprint;
  Capture capture;  ///< Has at least one sample. Within each, the steps ascend.
};

/// Throws Error with a reason such as "it is cut short".
StoredCapture parse_capture(std::string text);

}  // namespace wireprobe
