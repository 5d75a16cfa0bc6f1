#pragma once

#include <string>
#include <vector>

#include "diff/classify/observation.hpp"
#include "probe/model/recording.hpp"

namespace wireprobe {

/// The observations that make one finding.
struct Cluster {
  std::string id;
  std::vector<std::vector<std::size_t>> groups;
  std::vector<std::size_t> members;  ///< Indexes of observations, ascending, then those of the consequences.
};

/// Gathers the observations with one cause. A server that abstains in one place and not in another splits
/// nothing. The ids depend neither on the order of the probes or servers, nor on other fields.
std::vector<Cluster> merge(std::vector<Observation>& observations, const Recording& recording);

/// "value-7ea24147"
std::string finding_id(Kind kind, std::string_view signature);

}  // namespace wireprobe
