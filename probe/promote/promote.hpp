#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "probe/model/script.hpp"
#include "probe/promote/language.hpp"
#include "probe/report/report.hpp"

namespace wireprobe {

struct PromoteOptions {
  const Language* language = &pytest_language();
  std::string output;  ///< Where the test will be. Nothing is written there.
  bool exact = false;
  /// The server to be like. With neither `run` nor `address`, the test has no default command.
  Server like;
  Duration startup{30'000};
  std::optional<std::uint16_t> port;
  /// The script's secrets, each with its value if that is known, so that it can be kept out of the test.
  Values secrets;
  std::map<std::string, Fallback> fallbacks;
};

struct PromotedTest {
  std::string text;
  std::vector<std::string> asserts;  ///< In words.
  std::vector<std::string> passes;   ///< The servers on whose captures the assertion holds.
  std::vector<std::string> fails;
};

/// Writes a test that asserts the finding as `options.like` has it. Throws Error, with the reason, if there
/// is none: see choose_assertion().
PromotedTest promote(const Report& report, const Finding& finding, const PromoteOptions& options);

}  // namespace wireprobe
