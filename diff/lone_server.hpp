#pragma once

#include <vector>

#include "probe/model/recording.hpp"

namespace wireprobe {

/// For a run whose only live server is the first. No other server bears its replies out, so only more samples
/// can show a later --against what was steady. Lists probes as samples_wanted() does.
std::vector<std::size_t> samples_wanted_alone(const Recording& recording);

}  // namespace wireprobe
