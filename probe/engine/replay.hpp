#pragma once

#include "probe/engine/instance.hpp"

namespace wireprobe {

struct Replayed {
  Transcript transcript;
  std::vector<Doubt> waits;       ///< One for each step that ended on the real clock.
  std::size_t hurried_steps = 0;  ///< Those that ended early with no skipping clock, so that no time passed.
};

/// Takes one server through one probe. With `mode.reuse`, leaves it ready for the next if it can be. Throws
/// Error if the server is in trouble, and Untraceable if it has to be started again, untouched.
Replayed replay(Lane& lane, Instance& instance, const Probe& probe, CaptureMode mode);

}  // namespace wireprobe
