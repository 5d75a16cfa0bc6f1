#pragma once

#include <string>
#include <vector>

#include "probe/flows/fuzz/trials/lab.hpp"

namespace wireprobe {

/// What a first look at the servers shows about the script's probes.
struct Survey {
  /// Words that the client is free to choose: with the salt after one, every server answers as before.
  std::vector<Bytes> free_names;
  std::string reply_protocol;
  Bytes replies;
  bool skips_waits = false;
};

Survey survey(Lab& lab, const std::vector<Probe>& probes);

}  // namespace wireprobe
