#pragma once

#include "probe/engine/clock/traced_server.hpp"

// When a sanitizer build exits, LeakSanitizer starts an untraced helper that traces all its threads. A thread
// can have only one tracer, so we stop them all and let go of them first. If the process lives on, the next
// look at it finds threads that we do not trace, and the server is run untouched.

namespace wireprobe {

/// For a thread that is about to start such a helper.
void begin_to_let_go(TracedServer& server, const Tracee& tracee);

/// Keeps a thread of that process stopped until the others are.
void park(TracedServer& server, pid_t thread, int signal_to_deliver);

void let_go_if_parked(TracedServer& server);

}  // namespace wireprobe
