#pragma once

#include <exception>
#include <string>
#include <vector>

#include "probe/flows/record/listening.hpp"
#include "probe/flows/record/secrets.hpp"
#include "probe/model/script.hpp"

namespace wireprobe::recorder {

struct RecordOptions {
  const Server* target = nullptr;  ///< Null only with `from`; then nothing is replayed.
  std::string from;                ///< A file of traffic, in place of a client.
  ListenOptions listen;
  std::vector<std::string> scripts;  ///< The files that are read or written: no fallback may point into one.
};

struct Recorded {
  Script script;  ///< The given one's servers and settings, with the new probes. It holds no secret's value.
  std::size_t connections = 0;
  std::vector<Secret> secrets;  ///< Those that the script declares.
  std::vector<std::string> warnings;
  bool replayed = false;
  std::vector<std::string> strays;    ///< "03-time does not repeat: value"
  std::vector<std::string> setbacks;  ///< "02-get-me, step 2: the client got 200, the replay 401"
  /// What cut the work short or made it doubtful. The script is worth keeping all the same.
  std::exception_ptr failure;
};

/// Turns a client's traffic into probes, and replays them on the target. Throws Error if nothing was
/// recorded.
Recorded record(const Script& script, const RecordOptions& options, EngineOptions engine_options);

}  // namespace wireprobe::recorder
