#pragma once

#include <string>

#include "probe/model/acceptance.hpp"
#include "probe/script/fields.hpp"

namespace wireprobe {

/// One entry of accepted.yaml, as format 1 or 2 lays it out. Throws Error at the place of a mistake.
Acceptance read_acceptance(const Field& item);

/// The entry as a YAML mapping of format 2, with no final line end.
std::string write_acceptance(const Acceptance& entry);

}  // namespace wireprobe
