#pragma once

#include <string>
#include <vector>

#include "probe/flows/record/traffic.hpp"

namespace wireprobe::recorder {

/// The traffic with one server in a HAR, pcap or pcapng file: the one that has the most. What is left out is
/// told in `warnings`. Throws Error.
Traffic import_traffic(const std::string& path, std::vector<std::string>& warnings);

/// Each entry becomes an HTTP/1.1 request on a connection of its own. Throws Error.
Traffic read_har(std::string_view text, std::vector<std::string>& warnings);

}  // namespace wireprobe::recorder
