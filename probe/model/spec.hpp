#pragma once

#include <optional>
#include <string>
#include <vector>

#include "probe/model/basics.hpp"
#include "probe/model/names.hpp"

namespace wireprobe {

/// The version of a specification that an implementation says it follows.
struct Claims {
  std::string version;
  std::string evidence;
  std::string verified;

  bool operator==(const Claims&) const = default;
};

enum class Side { server, encoder, decoder, round_trip };
constexpr auto names_of(Side /*tag*/) { return names("server", "encoder", "decoder", "round-trip"); }

struct Rule {
  std::string id;
  std::string since;
  Side side = Side::server;
  std::vector<std::string> sections;
  std::string verified;

  bool operator==(const Rule&) const = default;
};

struct Spec {
  std::string current;
  std::vector<Rule> rules;

  bool operator==(const Spec&) const = default;
};

struct Codec {
  std::string name;
  std::string folder;  ///< Absolute: where its commands run.
  std::string build;
  std::string encode;  ///< Either command may be empty, not both.
  std::string decode;
  std::optional<Claims> claims;

  bool operator==(const Codec&) const = default;
};

/// A value for round trips. With `wire`, it goes to decoders alone.
struct Case {
  std::string name;
  std::string note;
  Bytes value;  ///< JSON text.
  std::optional<Bytes> wire;
  std::string rule;

  bool operator==(const Case&) const = default;
};

}  // namespace wireprobe
