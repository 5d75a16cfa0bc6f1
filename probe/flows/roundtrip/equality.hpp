#pragma once

#include <string_view>

#include "probe/report/report.hpp"

namespace wireprobe {

struct Likeness {
  CheckResult result = CheckResult::ok;
  Bytes problem;
  std::string sort;  ///< What became of what, without the place or the values: "number to string".
};

/// Compares what a decoder printed with `value`, which must be JSON: as exact decimals and decoded strings,
/// in any key order.
Likeness compare_values(std::string_view value, std::string_view decoded);

/// Throws Error unless compare_values() tells 2^53+1 from 2^53, as a comparison of doubles would not.
void check_comparison_is_lossless();

}  // namespace wireprobe
