#pragma once

#include <string>

#include "diff/classify/probe_walk.hpp"

namespace wireprobe {

/// The narrowest `ignore` rule, as YAML, that is seen to silence an unstable finding in this place.
std::string silencing_rule(const Recording& recording, const Observation& unstable,
                           const std::vector<Rivals>& rivals);

}  // namespace wireprobe
