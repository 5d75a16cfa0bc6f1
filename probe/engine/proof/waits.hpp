#pragma once

#include "probe/engine/clock/skipping_clock.hpp"
#include "probe/engine/kernel/tree.hpp"

namespace wireprobe {

/// No doubt if every thread is in a known wait, and `clock` holds any timeout that this has. With no clock,
/// it must have none. For Tree::while_asleep().
MaybeDoubt check_waits(Tree& tree, SkippingClock* clock, SockDiag& diag);

}  // namespace wireprobe
