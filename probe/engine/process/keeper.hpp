#pragma once

#include "probe/engine/process/messages.hpp"

namespace wireprobe {

/// The life of a keeper: a small process that starts one command at a time, adopts all that it leaves
/// behind, and ends the whole tree when told to or when the other end of `channel` goes. That is how servers
/// go with wireprobe even after SIGKILL. It takes Orders and sends Notices (messages.hpp).
[[noreturn]] void run_keeper(Fd channel, Oversight oversight);

}  // namespace wireprobe
