#pragma once

#include <vector>

#include "probe/flows/record/rehearsal.hpp"

namespace wireprobe::recorder {

/// Plans that play all that the client did, in its order, on as few starts of the server as can be.
std::vector<Plan> whole_plans(const History& history);

/// A plan for each probe, by the values that sessions take from earlier ones. A few sessions that belong
/// together share a probe. Otherwise the earlier one is a prelude, as a login is for all that use its token.
std::vector<Plan> plans_by_values(const Composer& composer);

/// The same, but with what else each probe needs of earlier sessions to get the replies that the client got,
/// such as a user that was registered. `baseline` is how the whole plans went: what differed even there is
/// noise.
std::vector<Plan> rehearsed_plans(const Composer& composer, const Rehearsal& rehearsal,
                                  const Rehearsed& baseline);

}  // namespace wireprobe::recorder
