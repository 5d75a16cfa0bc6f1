#pragma once

#include "probe/engine/clock/server_time.hpp"
#include "probe/engine/clock/tracee.hpp"

namespace wireprobe {

/// Answers clock_gettime, gettimeofday or time, for a program that calls the kernel and not the vDSO.
void answer_reading(Tracee& tracee, const ServerTime& time);

/// For a thread that is leaving `times`, whose result is a clock too.
void adjust_ticks(Tracee& tracee, const ServerTime& time);

}  // namespace wireprobe
