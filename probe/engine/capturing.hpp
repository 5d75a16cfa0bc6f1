#pragma once

#include "probe/engine/instance.hpp"
#include "probe/engine/lane_pool.hpp"

namespace wireprobe {

/// The work of Engine::capture(): deals the probes out to lanes, each of which takes its share through every
/// server in turn. `habits` has an entry for each server.
Captured capture_on_lanes(LanePool& pool, const EngineOptions& options, std::span<const Server> servers,
                          std::span<Habits* const> habits, std::span<const Probe> probes, CaptureMode mode);

}  // namespace wireprobe
