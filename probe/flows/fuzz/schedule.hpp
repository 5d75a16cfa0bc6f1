#pragma once

#include <cstdint>
#include <vector>

#include "probe/flows/fuzz/moves.hpp"
#include "probe/flows/fuzz/random.hpp"

namespace wireprobe {

/// The cases of a search, in order. First come the probes as they are. Then comes every single change, the
/// telling ones first and each operator once before any is used again, with random combinations of changes
/// in between and ever after. A case depends on the seed and its number alone, never on what servers said.
class Schedule {
 public:
  Schedule(const std::vector<Probe>& probes, Dialect dialect, Abilities abilities, std::uint64_t seed);

  FuzzCase at(std::size_t number) const;

 private:
  enum class Family { sequence, edit, lookalike, cut };

  /// Where to find a move again. Keeping the moves themselves would take too much memory.
  struct Planned {
    std::size_t probe = 0;
    std::size_t step = 0;
    Family family = Family::edit;
    std::size_t move = 0;
    std::size_t due = 0;
  };

  std::vector<Move> moves(const Probe& probe, std::size_t step, Family family) const;
  void plan(Random& random);
  FuzzCase planned_case(const Planned& planned) const;
  FuzzCase random_case(std::size_t number) const;
  void change_at_random(FuzzCase& input, Random& random) const;

  std::vector<FuzzCase> seeds_;
  std::vector<Probe> uncut_;  ///< [seed]
  Dialect dialect_;
  Abilities abilities_;
  std::uint64_t seed_;
  std::vector<Planned> plan_;
};

}  // namespace wireprobe
