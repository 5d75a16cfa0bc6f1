#pragma once

#include <vector>

#include "diff/classify/rules.hpp"
#include "diff/noise/chance.hpp"

namespace wireprobe::classify {

/// For each sample, the elements of its list, or the roots of its messages.
using Lists = std::vector<std::vector<const Node*>>;

/// How to bring lists into one order. An element is known by those of its leaves that every list has, so an
/// id that is noise, or a price that differs, does not keep it from meeting its like.
struct Reordering {
  std::vector<std::size_t> lists;  ///< Those that it is about.
  Partition orders;                ///< For each of them: equal if they have what they share in one order.
  /// For each of them, its indexes in the common order. The elements that all have come first.
  std::vector<std::vector<std::size_t>> indexes;
  std::vector<std::size_t> shared;  ///< For each of them, how many of its indexes those are.
  bool is_exact = false;            ///< Noise aside, they have the same elements.
  bool is_shuffled = false;         ///< Some server's own samples differ in order.
};

/// Empty if the lists are in one order. If there is no reordering of all that `is_credible`, there is one for
/// each set of lists with the same elements.
std::vector<Reordering> reorderings(const Lists& lists, const noise::Sampling& sampling,
                                    const NamedNodes& named,
                                    const std::function<bool(const Reordering&)>& is_credible);

}  // namespace wireprobe::classify
