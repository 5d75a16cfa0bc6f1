#pragma once

#include <string>
#include <vector>

#include "probe/flows/fuzz/cases/request.hpp"

namespace wireprobe {

/// A probe that sends each request in a step of its own.
inline Probe probe_sending(const std::vector<Bytes>& requests, const std::string& protocol = "") {
  Probe probe{.name = "seed", .settings = {.protocol = protocol}};
  for (const Bytes& request : requests) {
    probe.steps.emplace_back();
    set_request(probe, probe.steps.size() - 1, request);
  }
  return probe;
}

}  // namespace wireprobe
