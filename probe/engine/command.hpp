#pragma once

#include <optional>
#include <string>

#include "probe/model/masking.hpp"

namespace wireprobe {

/// How a process ended. A status by which a shell reports a fault, such as 139 for SIGSEGV, counts as that
/// signal.
struct Exit {
  int status = 0;
  int signal = 0;

  bool succeeded() const { return status == 0 && signal == 0; }
  /// The shell could not find or execute the program.
  bool never_ran() const { return status == 126 || status == 127; }
  std::string text() const {
    return signal != 0 ? "signal " + std::to_string(signal) : "status " + std::to_string(status);
  }
};

struct Command {
  std::string text;    ///< For `sh -c`.
  std::string folder;  ///< Absolute.
  Values env;          ///< Added to the caller's environment, after the fixed locale and time zone.
  Bytes input;
  std::optional<Duration> timeout;
  bool inherit_streams = false;  ///< Use wireprobe's own stdin, stdout and stderr; capture nothing.
};

struct CommandResult {
  std::optional<Exit> exit;  ///< Empty if it ran into its timeout or printed more than a step may capture.
  Bytes output;
  Bytes errors;  ///< The last few kilobytes of stderr.
};

}  // namespace wireprobe
