#pragma once

#include "probe/cli/command.hpp"

namespace wireprobe {

/// One option or operand, for the parser, the manual page and shell completion alike.
struct OptionSpec {
  std::string_view name;   ///< "--jobs", or an operand: "SCRIPT", "DIR...".
  std::string_view value;  ///< What follows an option: "N". Empty for a flag.
  std::string_view help;
  void (*set)(Options&, const std::string&) = nullptr;  ///< Throws Error with what it expected.
  std::string_view alias;
  bool repeatable = false;
  bool required = false;

  bool is_operand() const { return !name.starts_with('-'); }
};

/// What CliCommand::takes stands for.
std::vector<OptionSpec> options_of(const CliCommand& command);

/// In the order of --help.
std::vector<CliCommand> sorted_commands();

/// The pieces of `text` between the separators, less empty ones.
std::vector<std::string> split_at(std::string_view text, char separator);

constexpr std::string_view program_summary =
    "Replays probes on several servers and names every difference in the bytes that they send back";
constexpr std::string_view exit_status_help =
    "0 if nothing was found, or only what is accepted; 1 for findings; 2 for trouble.";

}  // namespace wireprobe
