#pragma once

#include <string>

namespace wireprobe {

/// The same shell command, but its last program takes the shell's place: `cd a && X=1 ./b` becomes
/// `cd a && X=1 exec ./b`. A shell that stayed would report SIGTERM and `exit 143` alike. A command that is
/// more than a list of plain programs is returned as it is.
std::string with_exec(const std::string& command);

}  // namespace wireprobe
