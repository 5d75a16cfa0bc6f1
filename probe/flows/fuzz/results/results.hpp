#pragma once

#include <string>
#include <vector>

#include "diff/compare.hpp"
#include "probe/flows/fuzz/trials/trial.hpp"

namespace wireprobe {

/// Witnesses as users get them.
struct FuzzResults {
  Recording recording;  ///< Its probes have names and notes, and are ready to be written as a script.
  Comparison comparison;
  std::vector<std::string> notes;
};

struct ResultOptions {
  std::vector<std::string> servers;
  std::string reference;  ///< May be empty.
  std::vector<Acceptance> accepted;
  Values secrets;
};

/// The findings are those that `run` gives for the probes, with the same ids, but that `split` and
/// `ignored-key` stand in place of whatever `run` finds in the steps that pin them, and that accepted ones
/// are left out.
FuzzResults results_of(const std::vector<Witness>& witnesses, const ResultOptions& options);

}  // namespace wireprobe
