#pragma once

#include "probe/protocol/edits.hpp"

namespace wireprobe {

/// Arguments of other types, and an array for an inline command and the reverse.
void add_resp_edits(const EditSite& site);

}  // namespace wireprobe
