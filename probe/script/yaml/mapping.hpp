#pragma once

#include "probe/script/yaml/document.hpp"

namespace wireprobe::yaml {

/// What yaml-cpp leaves undone: throws Error at a duplicate key, and merges `<<`.
void complete_mapping(Node& mapping);

}  // namespace wireprobe::yaml
