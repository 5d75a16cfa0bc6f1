#pragma once

#include <functional>

#include "probe/engine/process/messages.hpp"

namespace wireprobe {

/// Makes this process and all its descendants ask before they set a timer that /proc does not show, or
/// shows badly. Returns the descriptor on which they ask, or none with errno set.
Fd install_timer_filter();

/// Takes one question, passes `armed` or `hidden_timer` to `tell` unless the call only cancels a timer, and
/// then lets the call go on.
void answer_timer_call(const Fd& filter, const std::function<void(Notice::Type)>& tell);

}  // namespace wireprobe
