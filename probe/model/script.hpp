#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "probe/model/probe.hpp"
#include "probe/model/server.hpp"
#include "probe/model/spec.hpp"

namespace wireprobe {

struct Script {
  std::string path;    ///< As the user gave it.
  std::string folder;  ///< Absolute.
  std::vector<Server> servers;
  Settings settings;        ///< Already applied to each probe.
  std::vector<Step> setup;  ///< Already at the start of each probe.
  std::vector<Probe> probes;
  Duration startup{30'000};
  bool reuse = false;
  std::optional<std::uint16_t> port;
  std::vector<std::string> secrets;
  std::string reference;
  Spec spec;
  std::vector<Codec> codecs;
  std::vector<Case> cases;

  bool operator==(const Script&) const = default;
};

}  // namespace wireprobe
