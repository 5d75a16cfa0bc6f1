#pragma once

#include <string>
#include <vector>

#include "probe/flows/fuzz/cases/case.hpp"

namespace wireprobe {

/// A case on its way to being small.
struct Reduced {
  FuzzCase input;
  /// What was taken out last. Once that has lost the difference, it is not tried again.
  std::string removal;
};

/// The case with fewer steps, connections or cuts; then with one request shorter, the boldest first. A
/// request that its dissector could read stays so, and with `only_in` only those fields change.
std::vector<Reduced> simpler_cases(const FuzzCase& input, const std::vector<std::string>& only_in);

}  // namespace wireprobe
