#pragma once

#include <string>
#include <vector>

#include "probe/model/recording.hpp"

namespace wireprobe {

/// Writes FOLDER/SERVER/PROBE.txt for each capture that has samples, unless the file already holds just
/// that. A server in trouble keeps its earlier captures, and gets a marker that load_captures() reports as
/// trouble until a later run of that server succeeds. Throws Error.
void save_captures(const std::string& folder, const Recording& recording);

/// Merges the folders. A capture that is missing, damaged, made from another version of its probe or at odds
/// with its twin in another folder becomes trouble, summed up for each server.
Recording load_captures(const std::vector<std::string>& folders, std::vector<std::string> servers,
                        std::vector<Probe> probes);

/// The servers that have captures in any of the folders, sorted.
std::vector<std::string> stored_servers(const std::vector<std::string>& folders);

}  // namespace wireprobe
