#pragma once

#include <optional>

#include "probe/flows/fuzz/trials/trial.hpp"

namespace wireprobe {

/// The `split` or `ignored-key` that a trial with controls shows, if any.
std::optional<Difference> difference_from_controls(const Trial& trial);

/// One server's captures of a case and of its control, as if they were those of two servers. It does not
/// count how a connection was ended: a server that hangs up resets it if more is already on its way.
std::vector<Capture> as_two_servers(Capture of_case, Capture of_control);

}  // namespace wireprobe
