#pragma once

#include "probe/model/recording.hpp"

namespace wireprobe {

/// Whether the server turned down the step: with more failures than in `usual`, or with as many and at least
/// one; by hanging up where it usually does not; or by ending with a status that is not 0.
bool complains(const Probe& probe, const Transcript& transcript, const Transcript& usual, std::size_t step);

/// Whether the server answered the step, with no failure.
bool accepts(const Probe& probe, const Transcript& transcript, std::size_t step);

bool speaks_resp(const Recording& recording);

}  // namespace wireprobe
