#pragma once

#include <functional>
#include <string>
#include <vector>

#include "probe/flows/fuzz/case.hpp"
#include "probe/flows/fuzz/operators.hpp"
#include "probe/model/server.hpp"

namespace wireprobe {

/// What all of the servers' transports can do.
struct Abilities {
  bool connections = true;  ///< Several at once, and a reset.
  bool half_close = true;
  bool cuts = true;  ///< The bytes are a stream, so that a cut must not matter.
};

Abilities abilities_of(const std::vector<Server>& servers);

/// One way to change a case. It applies only to the case that it was made for.
struct Move {
  std::string name;
  Rank rank = Rank::ordinary;
  Bytes place;
  std::function<void(FuzzCase&)> change;
};

/// Every edit of the step's message.
std::vector<Move> edit_moves(const Probe& probe, std::size_t step, const Dialect& dialect,
                             Abilities abilities);

/// The step's write, cut at each offset.
std::vector<Move> cut_moves(const Probe& probe, std::size_t step);

/// Each key of the step's message, swapped for each of its lookalikes.
std::vector<Move> lookalike_moves(const Probe& probe, std::size_t step);

/// The step dropped, repeated, moved, pipelined or broken off.
std::vector<Move> sequence_moves(const Probe& probe, std::size_t step, Abilities abilities);

}  // namespace wireprobe
