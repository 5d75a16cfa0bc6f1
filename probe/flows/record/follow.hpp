#pragma once

#include <vector>

#include "probe/flows/record/history.hpp"

namespace wireprobe::recorder {

/// A value that the server gave out and the client sent back: a token, a cookie, an id.
struct Issued {
  std::size_t step = 0;
  std::size_t conversation = 0;
  Bytes value;
  Save save;  ///< Its name is only a wish: other values may have the same.
  /// It has neither the name nor the looks of an id, so it is worth saving only if a replay gets another.
  bool is_doubtful = false;
  std::vector<Place> uses;
};

std::vector<Issued> follow_values(const History& history);

}  // namespace wireprobe::recorder
