#pragma once

#include <vector>

#include "diff/classify/fields.hpp"

namespace wireprobe {

/// Which messages of the voices at a site answer the same thing.
struct Alignment {
  /// For each voice, its messages. Where they are another voice's in another order, they are in that order.
  std::vector<std::vector<const Message*>> sequences;
  /// Voices are in one class if their sequences have the same outcomes.
  Partition classes;
  /// Each message is in one column, with at most one of each other voice.
  std::vector<Shares> columns;
};

Alignment align(const std::vector<Voice>& voices);

}  // namespace wireprobe
