#pragma once

#include "probe/engine/lane.hpp"

namespace wireprobe {

/// The work of Engine::run().
CommandResult run_command(Lane& lane, const Command& command);

}  // namespace wireprobe
