#pragma once

#include <optional>

#include "probe/flows/fuzz/trials/trial.hpp"

namespace wireprobe {

/// Comparing servers shows a `split` or an `ignored-key` only if some server is free of it. So its probe gets
/// an `expect`, on the step of the difference, that fails on the servers that have it and holds for the
/// others and for the control. Empty if no simple one does.
std::optional<Expectation> separating_expectation(const Witness& witness);

}  // namespace wireprobe
