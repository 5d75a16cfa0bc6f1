#pragma once

#include <chrono>
#include <string_view>

#include "probe/cli/options.hpp"
#include "probe/engine/engine.hpp"
#include "probe/report/report.hpp"

namespace wireprobe {

/// For standard output: colour follows the terminal and NO_COLOR.
TerminalStyle terminal_style();

/// Writes to standard output. A closed pipe is not an error; any other failure throws Error.
void print(std::string_view text);

/// Writes one message to standard error, made printable, clearing the progress line first.
void say(std::string_view message);

/// Shows a line of progress on standard error: in place on a terminal, and now and then in a log. It is
/// cheap to call often, and print() and say() clear it.
void show_progress(std::string_view text);

void say_trouble(const Trouble& trouble);

/// How often the server had to be waited for, and why.
void say_waits(const std::string& server, const ServerFacts& facts);

/// Writes the report files that the options ask for, and says whether one of them ("-") was standard output.
bool write_reports(const Report& report, const Options& options);

/// Writes those files, prints the report, and returns the exit status.
int publish(const Report& report, const Options& options);

}  // namespace wireprobe
