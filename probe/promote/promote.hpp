#pragma once

#include <string>
#include <vector>

#include "probe/model/script.hpp"
#include "probe/report/report.hpp"

namespace wireprobe {

enum class Framework { gtest, pytest };
constexpr auto names_of(Framework /*tag*/) { return names("gtest", "pytest"); }

struct PromoteOptions {
  Framework framework = Framework::pytest;
  bool exact = false;
  /// The server to be like. With neither `run` nor `address`, the test has no default command.
  Server like;
  std::string folder;  ///< Where its command runs: absolute, or relative to the test's file.
  Duration startup{30'000};
  std::optional<std::uint16_t> port;
  /// The script's secrets, each with its value if that is known, so that it can be kept out of the test.
  Values secrets;
};

struct PromotedTest {
  std::string text;
  std::vector<std::string> asserts;  ///< In words.
  std::vector<std::string> passes;   ///< The servers on whose captures the assertion holds.
  std::vector<std::string> fails;
};

/// Writes a test that passes on the group of `options.like` and fails on the finding's other groups. Throws
/// Error if no assertion does that on the captures.
PromotedTest promote(const Report& report, const Finding& finding, const PromoteOptions& options);

}  // namespace wireprobe
