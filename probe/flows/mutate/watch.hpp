#pragma once

#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "probe/engine/engine.hpp"

namespace wireprobe {

/// What a mutant did on a probe that noticed it.
struct Sighting {
  std::size_t probe = 0;
  Capture capture;
};

/// The probes, with all that the unmutated server has answered to them so far. It tells a mutant's changes
/// from the server's own noise. Threads may share it.
class Watch {
 public:
  struct Outcome {
    bool started = true;
    std::optional<Sighting> sighting;
  };

  Watch(Engine& engine, Server original, std::vector<Probe> probes, bool patient);

  /// Samples each probe on the original and, a second later, on `twin`, which is another unmutated copy. It
  /// also learns how long to wait for a mutant. Throws Error if either does not run or says nothing.
  void learn(const Server& twin, std::size_t workers);

  /// Replays probes until one notices the mutant, starting with those that noticed mutants near `place`.
  /// A difference counts when it would for `run`.
  Outcome observe(const Server& mutant, std::size_t place);

  /// Whether the sighting differs from the original in more than what is by now known to be noise.
  bool is_real(const Sighting& sighting) const;

  /// Whether the original starts at present.
  bool original_starts();

 private:
  Recording replay(const Server& server, std::span<const Probe> probes, CaptureMode mode = {});
  Recording replay_mutant(const Server& mutant, std::span<const Probe> probes);
  void sample(const Server& unmutated, std::size_t probe, CaptureMode mode = {});
  Recording beside_original(const Sighting& sighting) const;
  /// Samples both until chance is ruled out. False if the mutant no longer starts.
  bool settle_sighting(const Server& mutant, Sighting& sighting);
  std::vector<std::size_t> likeliest_first(std::size_t place) const;

  Engine& engine_;
  Server original_;
  std::vector<Probe> probes_;
  bool patient_;
  std::vector<Duration> costs_;  ///< [probe]: on the original, with starting it.

  mutable std::mutex mutex_;                       ///< For the members below.
  std::vector<Capture> known_;                     ///< [probe]
  std::vector<std::vector<std::size_t>> noticed_;  ///< [probe]: the places of the mutants that it noticed.
};

}  // namespace wireprobe
