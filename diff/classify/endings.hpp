#pragma once

#include "diff/classify/judge.hpp"

namespace wireprobe::classify {

bool exit_failed(const Entry& entry);

/// Compares all that an entry has beside its bytes: how the connection ended, and when a timer acted.
/// `classes` is by sample, and equal for those that gave the same kind of reply.
void compare_endings(Judge& judge, const std::vector<std::size_t>& samples, const Partition& classes);

}  // namespace wireprobe::classify
