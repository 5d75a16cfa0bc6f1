#pragma once

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <random>

#include "diff/confirm.hpp"
#include "tests/unit/diff/recordings.hpp"

namespace wireprobe {

/// What a made-up server draws its noise from.
struct World {
  std::mt19937_64 random;
  std::chrono::milliseconds clock{1'799'000'000'000};

  long between(long least, long most) { return least + static_cast<long>(random() % (most - least + 1)); }
  Bytes pick(std::vector<Bytes> choices) { return choices[random() % choices.size()]; }
  long seconds(long ahead = 0) const { return clock.count() / 1000 + ahead; }
  Bytes time(const char* format, long ahead = 0) const {
    return fmt::format(fmt::runtime(fmt::format("{{:{}}}", format)),
                       fmt::gmtime(std::time_t{seconds(ahead)}));
  }
  Bytes token(std::size_t size, std::string_view alphabet = "0123456789abcdef") {
    Bytes text(size, ' ');
    for (char& byte : text) byte = alphabet[random() % alphabet.size()];
    return text;
  }
  Bytes bytes(std::size_t size) {
    Bytes text(size, ' ');
    for (char& byte : text) byte = static_cast<char>(random());
    return text;
  }
  Bytes uuid(char version = '4') {
    return token(8) + "-" + token(4) + "-" + version + token(3) + "-a" + token(3) + "-" + token(12);
  }
  Bytes shuffled(std::vector<Bytes> items, std::string_view separator = ",") {
    for (std::size_t left = items.size(); left > 1; --left)
      std::swap(items[left - 1], items[random() % left]);
    return fmt::format("{}", fmt::join(items, separator));
  }
};

using NoisyServer = std::function<Bytes(World&)>;

inline Bytes member(std::string_view json) { return fmt::format("{{\"v\":{}}}\n", json); }
inline Bytes text_member(std::string_view text) { return member(fmt::format("\"{}\"", text)); }

inline void add_sample(Capture& capture, const NoisyServer& server, World& world) {
  world.clock += std::chrono::milliseconds(capture.samples.size() == 1 ? 1000 : world.between(5, 40));
  capture.samples.push_back({{{.conn = "main", .bytes = server(world), .clock = WallTime(world.clock)}}});
}

/// Samples the first servers of the recording, as `run` does, until the policy asks for no more.
inline void sample_until_settled(Recording& recording, const std::vector<NoisyServer>& servers, World& world,
                                 const CompareOptions& options = {}) {
  std::vector<std::size_t> wanted(recording.probes.size());
  std::iota(wanted.begin(), wanted.end(), 0);
  for (; !wanted.empty(); wanted = samples_wanted(recording, compare(recording, options))) {
    for (const std::size_t probe : wanted) {
      for (std::size_t server = 0; server < servers.size(); ++server)
        add_sample(recording.captures[probe][server], servers[server], world);
    }
  }
  drop_needless_clocks(recording);
}

inline Recording run(const std::vector<NoisyServer>& servers, World& world,
                     const CompareOptions& options = {}, std::size_t probes = 1) {
  Recording recording;
  while (recording.probes.size() < probes) add_probe(recording, Replies(servers.size()));
  sample_until_settled(recording, servers, world, options);
  return recording;
}

inline std::size_t count_samples(const Recording& recording) {
  std::size_t count = 0;
  for (const auto& captures : recording.captures) count += captures[0].samples.size();
  return count;
}

}  // namespace wireprobe
