#pragma once

#include "diff/classify/judge.hpp"
#include "diff/samples.hpp"

namespace wireprobe::classify {

/// Puts every difference among the samples at the judge's site to the judge. They must have their replies.
void compare_replies(Judge& judge, const NamedNodes& named);

}  // namespace wireprobe::classify
