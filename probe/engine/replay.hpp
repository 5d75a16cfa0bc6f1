#pragma once

#include "probe/engine/instance.hpp"

namespace wireprobe {

struct Replayed {
  Transcript transcript;
  std::vector<std::string> waits;  ///< A reason for each step that took the whole idle window.
};

/// Takes one server through one probe. With `mode.reuse`, leaves it ready for the next if it can be. Throws
/// Error if the server is in trouble.
Replayed replay(Lane& lane, Instance& instance, const Probe& probe, CaptureMode mode);

}  // namespace wireprobe
