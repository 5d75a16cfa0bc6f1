#pragma once

#include <span>

#include "probe/engine/process/messages.hpp"

namespace wireprobe {

/// Starts `sh -c command`, or just the program that this would run, in a session of its own, with the folder
/// and environment of `launch`, default signal handling, and no descriptors but `streams` (missing ones are
/// /dev/null). Returns its process id, or minus errno.
pid_t spawn_shell(const std::string& command, const Launch& launch, std::span<const Fd> streams);

}  // namespace wireprobe
