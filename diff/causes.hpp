#pragma once

#include <vector>

#include "diff/merge.hpp"

namespace wireprobe {

/// Splits the clusters whose values have no name, such as whole bodies, by the words in which the servers
/// differ: "hello" against "goodbye" has nothing to do with "on" against "off". Each part gets a new id.
void split_unrelated(const Recording& recording, const std::vector<Observation>& observations,
                     std::vector<Cluster>& clusters);

/// For each observation, the index of the one that it is only a side of, or else its own. "Connection: close"
/// leads to the closing, and the Content-Type of an error to its page.
std::vector<std::size_t> root_causes(const Recording& recording,
                                     const std::vector<Observation>& observations);

}  // namespace wireprobe
