#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "probe/engine/engine.hpp"
#include "probe/report/report.hpp"

namespace wireprobe {

struct MutateOptions {
  std::size_t workers = 0;  ///< Mutants under test at once, each in its own copy; 0 chooses.
  bool patient = false;
  /// Which of the mutants to test. They are numbered by file and position.
  std::function<bool(std::size_t)> selects = [](std::size_t /*mutant*/) { return true; };
  /// Called from the workers' threads, one call at a time.
  std::function<void(std::string_view)> on_progress = [](std::string_view /*text*/) {};
};

struct Mutation {
  std::vector<Mutant> mutants;
  std::vector<std::string> notes;
};

/// Plants each defect in turn in a private copy of the target, and replays the probes on it. Throws Error if
/// the unmutated copy does not work, or unless it can prove that the target's command runs the copy.
Mutation mutate(Engine& engine, const Server& target, const std::vector<Probe>& probes,
                const MutateOptions& options);

}  // namespace wireprobe
