#pragma once

#include <span>
#include <string>
#include <vector>

#include "diff/compare.hpp"

namespace wireprobe {

struct AcceptRequest {
  std::string why;
  bool everywhere = false;  ///< The contents hold in any probe. A style always does.
};

/// What accepted.yaml must hold to accept the chosen findings of a comparison, and nothing else. Each entry
/// replaces the one in `options` that has its id, and keeps the parts of it that other probes or findings
/// need.
std::vector<Acceptance> entries_for(const Recording& recording, const CompareOptions& options,
                                    const Comparison& comparison, std::span<const Finding* const> chosen,
                                    const AcceptRequest& request);

}  // namespace wireprobe
