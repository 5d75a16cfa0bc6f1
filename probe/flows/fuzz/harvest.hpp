#pragma once

#include <string>
#include <vector>

#include "diff/compare.hpp"
#include "probe/flows/fuzz/ledger.hpp"

namespace wireprobe {

/// Discoveries as users get them.
struct Harvest {
  Recording recording;  ///< Its probes have names and notes, and are ready to be written as a script.
  Comparison comparison;
  std::vector<std::string> notes;
};

/// The findings are those that `run` gives for the probes, with the same ids, but that `split` and
/// `ignored-key` stand in place of the failed `expect`s that pin them. `reference` may be empty.
Harvest harvest(const std::vector<Discovery>& discoveries, const std::vector<std::string>& servers,
                const std::string& reference, const CompareOptions& options);

}  // namespace wireprobe
