#pragma once

#include <map>
#include <set>

#include "probe/engine/clock/tracee.hpp"

namespace wireprobe {

/// The descriptors that a server may have used, made or closed. With many connections it is cheaper to stop
/// at every system call than to look at every connection after each step.
struct Touched {
  bool all = true;
  std::map<pid_t, std::set<int>> numbers;  ///< By process. Any number that could be a descriptor counts.

  /// For a thread that enters or leaves any call.
  void note(Tracee& tracee);
  const std::set<int>& in(pid_t process) const;
};

}  // namespace wireprobe
