#pragma once

#include <string>

#include "probe/flows/fuzz/trials/trial.hpp"

namespace wireprobe {

/// A probe's name, from what the probe holds after shrinking: its steps, then what is left of its change. For
/// example `put-size-fraction`, `lock-close-lock` or `get-12-spaces`.
std::string name_for(const Witness& witness);

}  // namespace wireprobe
