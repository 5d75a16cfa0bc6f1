#pragma once

#include <optional>

#include "probe/promote/assertion.hpp"
#include "probe/promote/code.hpp"

namespace wireprobe {

/// How often a test of steadiness starts its server.
constexpr int repeated_starts = 12;

/// The statements of the test itself: the probe's steps, what it waits for, and what it asserts.
std::string write_steps(const Recording& recording, const Assertion& assertion, Code& code);

/// Expressions that add up to what a step sends. `connection` is the name of its variable.
Code::Expressions write_payload(const Step& step, std::string_view eol, const std::string& connection,
                                Code& code);

/// The statements that start the server. They come second, as they supply the secrets that the steps need.
std::string write_start(const Recording& recording, const Assertion& assertion, Code& code);

/// What a test waits for on one connection: so many pieces or, with no reading, its end.
struct Wait {
  std::string conn;
  std::optional<Reading> reading;
  std::size_t count = 1;
};

/// How a test knows that a step is over. It does these in turn.
struct WaitPlan {
  std::optional<Duration> patience;  ///< For a `wait` step that may be over early: in place of the timeout.
  std::vector<Wait> waits;
  bool exit = false;  ///< The server ends.
  Duration time{};    ///< For what comes from a timer.
  bool silence = false;
};

/// Learns from the captures what there is to wait for. Before the assertion, a test must keep step with the
/// failing servers too, or they would fail for the wrong reason.
WaitPlan plan_waits(const Recording& recording, const Assertion& assertion, std::size_t step);

/// The samples of all servers that the assertion is about.
Samples all_samples(const Recording& recording, const Assertion& assertion, std::size_t step,
                    const std::string& conn);

}  // namespace wireprobe
