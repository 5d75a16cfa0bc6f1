#pragma once

#include <string>

namespace wireprobe {

/// wireprobe(1), in roff, from the tables of commands and options.
std::string manual_page();

}  // namespace wireprobe
