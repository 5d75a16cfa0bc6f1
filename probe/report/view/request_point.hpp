#pragma once

#include <string_view>

#include "probe/report/view/excerpt.hpp"

namespace wireprobe {

/// A request without what its dissector calls boilerplate, with an ellipsis for each gap. If it is still too
/// long, the middle goes, since a request starts with what it asks and ends with its body.
Lines point_of_request(std::string_view bytes, std::string_view protocol, Frame frame);

}  // namespace wireprobe
