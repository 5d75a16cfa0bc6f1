#pragma once

#include <string_view>
#include <vector>

#include "probe/model/basics.hpp"

namespace wireprobe {

/// Bytes of one string that stand where the other has different ones. One of the two may be empty.
struct Hunk {
  Span left;
  Span right;

  bool operator==(const Hunk&) const = default;
};

/// Aligns two byte strings in linear time. The hunks are in order, and all between them is equal.
/// After a thousand or so, the last one takes the rest.
std::vector<Hunk> hunks_between(std::string_view left, std::string_view right);

}  // namespace wireprobe
