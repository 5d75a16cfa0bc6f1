#pragma once

#include <optional>
#include <string>
#include <vector>

#include "probe/promote/condition.hpp"

namespace wireprobe {

/// What a test asserts about one connection at the end of one step.
struct Claim {
  std::size_t step = 0;
  std::string conn;
  std::vector<Condition> conditions;
};

/// For a finding about steadiness: the test starts the server several times and compares what it answers.
struct Repetition {
  bool steady = true;
  std::string pattern;  ///< The part of the reply to compare; empty for all of it.
};

struct Assertion {
  Occurrence place;
  Sides sides;
  std::vector<Claim> claims;  ///< By step. The last one ends the test.
  std::optional<Repetition> repetition;
};

/// Finds a place and conditions that hold on every sample of the group of `like`, and on no sample of the
/// other groups. With `exact`, the conditions cover every steady byte that `like` sent, so the rest of its
/// group passes only if it sent the same. Throws Error if there are none.
Assertion choose_assertion(const Recording& recording, const Finding& finding, std::size_t like, bool exact);

/// The connections that the steps up to `step` have opened, in that order.
std::vector<std::string> connections_until(const Probe& probe, std::size_t step);

}  // namespace wireprobe
