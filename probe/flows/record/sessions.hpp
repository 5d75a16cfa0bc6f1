#pragma once

#include <vector>

#include "probe/flows/record/traffic.hpp"
#include "probe/model/probe.hpp"

namespace wireprobe::recorder {

/// All that the client did, as if it were one probe, and what it got. Nothing in it is masked or hidden.
struct Sessions {
  /// A step that sends has one `hex` part. A connection is named by its number.
  Probe probe;
  Transcript transcript;
  /// The steps of each session: connections that overlapped in time.
  std::vector<Span> steps;
};

/// Connections on which nothing was said are left out.
Sessions to_sessions(const Traffic& traffic, const Settings& settings);

}  // namespace wireprobe::recorder
