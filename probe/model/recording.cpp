#include "probe/model/recording.hpp"

namespace wireprobe {

void append_servers(Recording& recording, const Recording& more) {
  recording.servers.insert(recording.servers.end(), more.servers.begin(), more.servers.end());
  recording.trouble.insert(recording.trouble.end(), more.trouble.begin(), more.trouble.end());
  for (std::size_t probe = 0; probe < recording.captures.size(); ++probe) {
    auto& captures = recording.captures[probe];
    captures.insert(captures.end(), more.captures[probe].begin(), more.captures[probe].end());
  }
}

}  // namespace wireprobe
