#pragma once

#include <span>
#include <string>
#include <vector>

#include "probe/engine/engine.hpp"
#include "probe/flows/record/sessions.hpp"

namespace wireprobe {

/// A probe made from the traffic, and how it did when it was replayed on the target.
struct RecordedProbe {
  Span sessions;
  Probe probe;
  std::size_t strays = 0;  ///< How many of its sessions were answered otherwise than the client was.
  std::string difference;  ///< The first way in which that showed.
};

/// A probe for each session, not yet replayed.
std::vector<RecordedProbe> probes_of(std::span<const Session> sessions, const Settings& settings);

/// Replays the probes on fresh starts of the target. One that repeats only after what went before it is
/// joined to that. The sessions' replies must be masked as the engine masks them. Throws Error.
void rehearse(Engine& engine, const Server& target, std::span<const Session> sessions, const Widths& widths,
              std::vector<RecordedProbe>& probes);

}  // namespace wireprobe
