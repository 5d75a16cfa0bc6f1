#pragma once

#include <string>
#include <vector>

namespace wireprobe {

/// Runs the command that the arguments name, and returns its exit status. Throws Error.
int run_command_line(std::vector<std::string> arguments);

}  // namespace wireprobe
