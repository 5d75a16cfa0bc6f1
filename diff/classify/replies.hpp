#pragma once

#include "diff/classify/judge.hpp"

namespace wireprobe {

/// Puts every difference among the voices at the judge's site to the judge. They must have their replies.
void compare_replies(Judge& judge);

/// "stays open", "closes", "exits with status 1".
Bytes ending_words(const Entry& entry);

}  // namespace wireprobe
