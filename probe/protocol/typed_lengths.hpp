#pragma once

#include <string>
#include <vector>

#include "probe/model/probe.hpp"

namespace wireprobe {

/// A Content-Length or a RESP length, typed into a step, that does not count what follows it.
struct Misfit {
  std::size_t step = 0;
  std::string problem;  ///< "Content-Length says 12, but the body has 13 bytes"
};

/// A dissector reads such a request as a server would, so it sees no fault in it. This looks at where the
/// steps end as well. A body may go on in later steps.
std::vector<Misfit> misfit_lengths(const Probe& probe);

}  // namespace wireprobe
