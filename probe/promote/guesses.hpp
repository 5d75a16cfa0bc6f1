#pragma once

#include "probe/promote/reading.hpp"

// Guesses at a condition that says what a finding is about, best first. Each looks only at the finding's own
// field. Whoever uses one must try it on the captures.

namespace wireprobe {

/// The samples of the server to be like, and of one that does otherwise. The first of each has the spots.
struct Rivalry {
  const Samples& right;
  const Samples& wrong;  ///< Empty if all servers behave alike.
  std::string subject;   ///< Visible.
};

/// About one value: that it is there, what it is, or else what it keeps up while it varies.
Conditions value_guesses(const Rivalry& rivalry, const Reading& reading, Kind kind);

/// About the children of a node, or the messages if there is none: their order, or else their number.
Conditions list_guesses(const Rivalry& rivalry, const Reading& reading, const Node* node, bool is_order);

/// For any kind of finding but `unstable`.
Conditions guesses(const Rivalry& rivalry, Kind kind, const Step& step);

/// Where to look for a spot, in this sample and in others.
Readings spot_readings(const Sample& sample, const Spot& spot, const Samples& others, Kind kind);

}  // namespace wireprobe
