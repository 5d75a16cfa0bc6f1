#pragma once

#include <vector>

#include "diff/entries.hpp"

namespace wireprobe {

/// The options after `accept --all`, on top of `earlier`.
inline CompareOptions accepting_all(const Recording& recording, bool everywhere = false,
                                    const CompareOptions& earlier = {}) {
  const Comparison comparison = compare(recording, earlier);
  std::vector<const Finding*> all;
  all.reserve(comparison.findings.size());
  for (const Finding& finding : comparison.findings) all.push_back(&finding);
  return {.accepted = entries_for(recording, earlier, comparison, all, {"known", everywhere})};
}

}  // namespace wireprobe
