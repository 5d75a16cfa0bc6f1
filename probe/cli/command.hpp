#pragma once

#include <string_view>
#include <vector>

#include "probe/cli/options.hpp"

namespace wireprobe {

/// A command of the program. Each file in commands/ defines one and registers it.
struct CliCommand {
  int position = 0;  ///< In --help.
  std::string_view name;
  std::string_view summary;
  std::string_view examples;  ///< One a line.
  /// What it takes, separated by spaces: options ("--seed", "-o"), operands ("SCRIPT", "DIR...", "PROBE",
  /// "FINDING", "FINDING...", "CLIENT...") and the sets "@servers" (--server --servers --skip), "@engine"
  /// (--jobs --idle --patient -v) and "@reports" (--json --junit --markdown --html). A final "!" requires
  /// one.
  std::string_view takes;
  int (*run)(const Options&) = nullptr;  ///< Returns the exit status, or throws Error.
};

std::vector<CliCommand>& cli_commands();

struct RegisterCommand {
  explicit RegisterCommand(const CliCommand& command) { cli_commands().push_back(command); }
};

}  // namespace wireprobe
