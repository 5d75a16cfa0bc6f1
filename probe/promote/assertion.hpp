#pragma once

#include <optional>

#include "probe/promote/reading.hpp"

namespace wireprobe {

/// What a test asserts about one connection at the end of one step.
struct Claim {
  std::size_t step = 0;
  std::string conn;
  Conditions conditions;
};

/// For `unstable`: the test starts the server several times, and compares what it finds.
struct Repetition {
  Reading reading;
  bool is_steady = true;
};

struct Assertion {
  Occurrence place;
  std::vector<std::size_t> passing;  ///< Servers. The first is the one to be like.
  std::vector<std::size_t> failing;
  std::vector<Claim> claims;  ///< By step. The last one ends the test.
  std::optional<Repetition> repetition;
};

struct AssertionOptions {
  std::size_t like = 0;
  bool exact = false;
  bool sees_truncation = true;  ///< The language can tell whether TLS ended with close_notify.
};

/// Finds conditions of the finding's own field that hold on every sample of the group of `like`, and on the
/// other servers' replies with only this difference mended; and that fail on those servers' samples, and on
/// the replies of `like` with only this difference planted. Throws Error, with the reason, if there are none.
Assertion choose_assertion(const Recording& recording, const Finding& finding,
                           const AssertionOptions& options);

/// Adds claims of every steady byte and ending of the probe, and moves servers that fail them to that side.
void claim_every_byte(const Recording& recording, Assertion& assertion);

/// The connections that the steps up to `step` have opened, in that order.
std::vector<std::string> connections_until(const Probe& probe, std::size_t step);

}  // namespace wireprobe
