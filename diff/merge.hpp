#pragma once

#include <string>
#include <vector>

#include "diff/classify/observation.hpp"

namespace wireprobe {

/// The observations that share a signature.
struct Cluster {
  std::string id;
  std::vector<std::vector<std::size_t>> groups;
  std::vector<std::size_t> members;  ///< Indexes of observations, ascending.
};

/// A server that abstains in one place and not in another splits nothing. The ids depend neither on the order
/// of the probes or servers, nor on observations with another signature.
std::vector<Cluster> merge(std::vector<Observation>& observations, const std::vector<std::string>& servers);

}  // namespace wireprobe
