#pragma once

#include "probe/engine/kernel/tree.hpp"

namespace wireprobe {

/// No doubt if every thread is in a known wait that will not time out before `horizon`. For
/// Tree::while_asleep().
MaybeDoubt check_waits(Tree& tree, Instant horizon);

}  // namespace wireprobe
