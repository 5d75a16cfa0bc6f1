#pragma once

#include <exception>
#include <string>
#include <vector>

#include "probe/engine/engine.hpp"
#include "probe/flows/record/credentials.hpp"
#include "probe/flows/record/rehearsal.hpp"
#include "probe/model/script.hpp"

namespace wireprobe {

struct Recorded {
  Script script;  ///< The given one's servers and settings, with the new probes. It holds no secret's value.
  std::size_t connections = 0;
  std::vector<RecordedProbe> probes;
  std::vector<Credential> secrets;
  std::vector<std::string> warnings;
  /// What cut the work short or made it doubtful. The script is worth keeping all the same.
  std::exception_ptr failure;
  bool replayed = false;
};

/// Runs the client against the target through a proxy, turns what it sent into probes, and replays them.
/// `client` is a program and its arguments, in which `$PORT` is filled in, or one shell command. Throws
/// Error if nothing was recorded.
Recorded record(const Script& script, const Server& target, const std::vector<std::string>& client,
                EngineOptions options);

}  // namespace wireprobe
