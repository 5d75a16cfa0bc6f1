#pragma once

#include <vector>

#include "probe/promote/condition.hpp"

namespace wireprobe {

// Candidates are guesses, best first. Whoever uses one must try it on the captures.

/// Conditions that say what a finding of this kind is about, and nothing else.
std::vector<Condition> pointed_candidates(Kind kind, const Step& step, const Evidence& evidence);

/// Conditions that know nothing of the finding, down to single bytes.
std::vector<Condition> blunt_candidates(const Evidence& evidence);

/// That two of the reply's lines or words come in the order that the model has them in.
std::vector<Condition> order_candidates(const Evidence& evidence);

/// The connection's ending and the program's fate, as the model has them.
std::vector<Condition> ending_candidates(const Evidence& evidence);

}  // namespace wireprobe
