#pragma once

#include <string>
#include <vector>

#include "probe/flows/record/composer.hpp"

namespace wireprobe::recorder {

/// A name for each plan: the number of its first session, and words of the request that best tells it from
/// the others, as in "07-delete-orders". No secret and no issued value is in one.
std::vector<std::string> probe_names(const Composer& composer, const std::vector<Plan>& plans);

}  // namespace wireprobe::recorder
