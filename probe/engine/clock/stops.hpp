#pragma once

#include "probe/engine/clock/traced_server.hpp"

namespace wireprobe {

/// What a stop was, as far as a lane may be waiting for it.
enum class Stop { other, began_to_wait, opened_a_socket };

/// Deals with a thread that has stopped or ended, given its status from waitpid, and lets it go on.
Stop handle_stop(TracedServer& server, pid_t thread, int status, SockDiag& diag);

}  // namespace wireprobe
