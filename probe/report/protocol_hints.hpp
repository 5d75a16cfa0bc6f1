#pragma once

#include "probe/report/report.hpp"

namespace wireprobe {

/// For each well-known protocol that findings are in and the script does not name, a note with the line to
/// add.
std::vector<std::string> protocol_hints(const Report& report);

}  // namespace wireprobe
