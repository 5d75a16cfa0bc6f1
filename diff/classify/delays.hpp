#pragma once

#include <map>
#include <vector>

#include "probe/model/probe.hpp"

namespace wireprobe::classify {

/// A transcript in which some steps of a connection have been made one, in the last of them.
struct JoinedTranscript {
  Transcript transcript;
  /// By step and connection, for each entry that joins several: how many of its bytes came earlier.
  std::map<std::pair<std::size_t, std::string>, std::size_t> earlier_bytes;
};

/// A timer can make one sample's reply land in a later step than another's. Such steps are joined in all the
/// transcripts, so that what is left to compare is Entry::after, counted from the first of them. A reply that
/// waited for the next request is left where it is. Empty if there is nothing to join.
std::vector<JoinedTranscript> join_delayed_steps(const Probe& probe,
                                                 const std::vector<const Transcript*>& transcripts);

}  // namespace wireprobe::classify
