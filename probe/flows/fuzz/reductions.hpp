#pragma once

#include <vector>

#include "probe/flows/fuzz/case.hpp"

namespace wireprobe {

/// The case with fewer steps, connections or cuts, the boldest first.
std::vector<FuzzCase> with_fewer_steps(const FuzzCase& input);

/// The case with one message shorter, the boldest first. A salted name stays whole or goes whole.
std::vector<FuzzCase> with_fewer_bytes(const FuzzCase& input);

}  // namespace wireprobe
