#pragma once

#include <string>
#include <vector>

#include "probe/promote/assertion.hpp"

namespace wireprobe {

/// Something that a test waits for on one connection.
struct Wait {
  enum class For { lines, size, text, match, end };
  std::string conn;
  For what = For::size;
  Bytes text;
  std::size_t number = 0;
};

/// How a test knows that a step is over.
struct StepWait {
  std::vector<Wait> waits;
  bool exit = false;     ///< The server ends.
  bool silence = false;  ///< Nothing but time can tell.
};

/// Learns from the captures what there is to wait for. Before the assertion, a test must keep step with the
/// failing servers too, or they would fail for the wrong reason.
StepWait plan_step_end(const Recording& recording, const Assertion& assertion, std::size_t step);

}  // namespace wireprobe
