#pragma once

#include "probe/report/report.hpp"

namespace wireprobe {

/// The first sample of every capture as pcapng, with a stream for each probe, server and connection.
/// Each server is an interface of its name, and each packet has a comment that says where it is from.
std::string render_pcap(const Report& report);

}  // namespace wireprobe
