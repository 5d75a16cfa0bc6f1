#pragma once

#include <string>
#include <vector>

#include "probe/model/probe.hpp"
#include "probe/model/transcript.hpp"

namespace wireprobe {

struct Trouble {
  std::string server;  ///< Empty if it concerns the whole run.
  std::string message;

  bool operator==(const Trouble&) const = default;
};

/// All replays of one probe on one server: the first, then those that confirm it. Those that confirm were
/// made at least a second after the first. With no samples, a Trouble of the recording says why.
struct Capture {
  std::vector<Transcript> samples;

  bool operator==(const Capture&) const = default;
};

/// What servers did on probes: the engine and the store both make one, and the diff reads it.
struct Recording {
  std::vector<std::string> servers;
  std::vector<Probe> probes;
  std::vector<std::vector<Capture>> captures;  ///< [probe][server]
  std::vector<Trouble> trouble;
};

/// Adds the servers of a recording of the same probes.
void append_servers(Recording& recording, const Recording& more);

}  // namespace wireprobe
