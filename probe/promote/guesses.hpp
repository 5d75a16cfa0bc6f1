#pragma once

#include "probe/promote/reading.hpp"

// Guesses at a condition that says what a finding is about, best first. Each looks only at the finding's own
// field. Whoever uses one must try it on the captures.

namespace wireprobe {

/// In seconds. A time further than this from the clock is taken to be fixed.
constexpr double year = 367 * 86400.0;

/// The samples of the server to be like, and of one that does otherwise. The first of each has the spots.
struct Rivalry {
  const Samples& right;
  const Samples& wrong;  ///< Empty if all servers behave alike.
  std::string subject;   ///< Visible.
};

/// That a field is there, or that it is not.
Condition presence_guess(const Rivalry& rivalry, const Reading& reading);

/// About one value: what it is, or else what it keeps up while it varies.
Conditions value_guesses(const Rivalry& rivalry, const Reading& reading, Kind kind);

/// About the children of a node, or the messages if there is none: their order, or else their number.
Conditions list_guesses(const Rivalry& rivalry, const Reading& reading, const Node* node, bool is_order);

/// About the fields that the finding marks.
Conditions field_guesses(const Rivalry& rivalry, Kind kind);

/// For any kind of finding but `unstable`.
Conditions guesses(const Rivalry& rivalry, Kind kind, const Step& step);

/// Where to look for a spot, in this sample and in others.
Readings spot_readings(const Sample& sample, const Spot& spot, const Samples& others, Kind kind);

}  // namespace wireprobe
