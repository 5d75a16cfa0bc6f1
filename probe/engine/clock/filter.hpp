#pragma once

namespace wireprobe {

/// Makes the calling thread, and all that it starts, stop for a tracer at each call that bears on time:
/// waits with a timeout, timers, raw readings of the clock, and contacts with other processes' sockets.
/// Without a tracer those calls fail. Returns 0, or errno.
int install_clock_filter();

}  // namespace wireprobe
