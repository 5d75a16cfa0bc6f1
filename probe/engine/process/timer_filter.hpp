#pragma once

#include <functional>

#include "probe/engine/system.hpp"

namespace wireprobe {

/// For machines on which we cannot trace. Makes this process and all its descendants ask before they set a
/// timer that /proc does not show. Returns the descriptor on which they ask, or none with errno set.
Fd install_timer_filter();

/// Takes one question, calls `on_timer` unless the call only cancels a timer, and then lets the call go on.
void answer_timer_call(const Fd& filter, const std::function<void()>& on_timer);

}  // namespace wireprobe
