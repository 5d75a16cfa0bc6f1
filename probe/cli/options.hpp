#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "probe/model/basics.hpp"

namespace wireprobe {

/// Part `index` of `count`, from 0 here and from 1 on the command line.
struct Shard {
  std::size_t index = 0;
  std::size_t count = 1;

  bool holds(std::size_t item) const { return item % count == index; }
};

/// Every option of every command. parse.cpp defines each once; a command lists those that it takes.
struct Options {
  std::string script = "probes.yaml";  ///< SCRIPT or --script
  std::vector<std::string> operands;   ///< DIR..., PROBE, FINDING, FINDING... or CLIENT...
  std::vector<std::string> server;
  std::string servers;
  std::vector<std::string> skip;
  std::string captures;
  std::vector<std::string> only;
  std::size_t jobs = 0;
  Shard shard;
  std::optional<Duration> idle;
  bool patient = false;
  bool reuse = false;
  bool no_confirm = false;
  std::string against;
  std::string json;
  std::string junit;
  std::string markdown;
  std::string html;
  std::string pcap;
  std::string output;  ///< -o
  bool force = false;
  bool verbose = false;
  std::string why;
  bool all = false;
  bool everywhere = false;
  std::string like;
  std::string to;
  bool exact = false;
  std::uint64_t seed = 1;
  std::optional<std::size_t> cases;
  std::optional<Duration> time;
  bool allow_running = false;
  std::vector<std::string> in;
  std::string target;
  std::optional<std::uint16_t> listen;
  std::string from;
};

}  // namespace wireprobe
