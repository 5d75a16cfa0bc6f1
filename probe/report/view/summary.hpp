#pragma once

#include <string>

#include "probe/report/report.hpp"

namespace wireprobe {

struct SummaryStyle {
  std::size_t width = 0;  ///< It takes one line, unless that is too short to make sense.
  /// The place whose rows the reader has. The servers are named where they are grouped in another way.
  const Occurrence* beside = nullptr;
};

/// `.price: 5 against 7`. Beside its own rows, replies are only "failure against success", unless all are
/// short.
std::string summary_of(const Report& report, const Occurrence& place, SummaryStyle style);

}  // namespace wireprobe
