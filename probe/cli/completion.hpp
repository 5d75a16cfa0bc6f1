#pragma once

#include <string>

namespace wireprobe {

// Completion scripts, from the tables of commands and options.
std::string bash_completion();
std::string zsh_completion();
std::string fish_completion();

}  // namespace wireprobe
