#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "probe/model/probe.hpp"
#include "probe/model/server.hpp"
#include "probe/model/spec.hpp"

namespace wireprobe {

/// The value of a secret whose variable is not set: `text`, or else group 1 of `regex` in `file`.
struct Fallback {
  Bytes text;
  bool base64 = false;  ///< The other secrets are filled into `text`, which is then encoded.
  std::string file;     ///< Absolute.
  std::string regex;

  bool operator==(const Fallback&) const = default;
};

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
  std::map<std::string, Fallback> fallbacks;  ///< By the name of a secret.
  std::string reference;
  Spec spec;
  std::vector<Codec> codecs;
  std::vector<Case> cases;

  bool operator==(const Script&) const = default;
};

}  // namespace wireprobe
