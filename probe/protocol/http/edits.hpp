#pragma once

#include "probe/protocol/edits.hpp"

namespace wireprobe {

/// Other methods, targets and versions; odd headers; and the ways to frame a body.
void add_http_edits(const EditSite& site);

}  // namespace wireprobe
