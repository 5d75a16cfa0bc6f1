#pragma once

#include <vector>

#include "diff/merge.hpp"

namespace wireprobe {

/// Splits the clusters whose values have no name, such as whole bodies, by the words in which the servers
/// differ: "hello" against "goodbye" has nothing to do with "on" against "off". Each part gets a new id.
void split_unrelated(const Recording& recording, const std::vector<Observation>& observations,
                     std::vector<Cluster>& clusters);

/// Dissolves each cluster that shows only beside its cause, as "Connection: close" beside closing. Its
/// members go to the clusters of their causes, after those that were there, and are marked as consequences.
void fold_consequences(std::vector<Observation>& observations, std::vector<Cluster>& clusters);

}  // namespace wireprobe
