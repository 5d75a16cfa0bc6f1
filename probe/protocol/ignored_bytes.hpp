#pragma once

#include "probe/protocol/tree.hpp"

namespace wireprobe {

/// Makes each node that lies within a match of `ignore: bytes` equal to any other such node.
void blank_ignored(Reply& reply);

}  // namespace wireprobe
