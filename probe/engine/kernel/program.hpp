#pragma once

#include "probe/engine/kernel/tree.hpp"

namespace wireprobe {

/// The executable of a process that holds the socket. Empty if the tree has none that we can see.
std::optional<std::string> program_holding(Tree& tree, std::uint64_t socket_inode);

/// Whether the program that a process runs would give it rights: setuid, setgid or file capabilities.
bool runs_privileged_program(pid_t process);

}  // namespace wireprobe
