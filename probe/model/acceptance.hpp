#pragma once

#include <string>
#include <vector>

#include "probe/model/kind.hpp"

namespace wireprobe {

/// One entry of accepted.yaml.
struct Acceptance {
  std::string id;
  Kind kind = Kind::bytes;
  std::string why;
};

}  // namespace wireprobe
