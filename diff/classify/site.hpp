#pragma once

#include <map>
#include <vector>

#include "diff/classify/judge.hpp"
#include "probe/model/regex.hpp"

namespace wireprobe {

/// The patterns of `ignore: bytes`, each compiled once. Safe to share between threads.
class IgnoredBytes {
 public:
  explicit IgnoredBytes(std::span<const Probe> probes);

  std::vector<Span> matches(const std::string& pattern, std::string_view bytes) const;

 private:
  std::map<std::string, Regex> compiled_;
};

/// Judges the bytes and endings of the site's voices, which need not have their replies yet.
void compare_site(Site& site, const IgnoredBytes& ignored, Observations& seen);

/// The parts of the first voice's bytes that are ignored or that its other voices do not repeat, with the
/// length fields that count them. All the voices must be of one server.
std::vector<Span> unsteady_at(Site& site, const IgnoredBytes& ignored);

/// Whether two entries hold the same, for the purpose of comparing.
bool same_behaviour(const Entry& left, const Entry& right);

}  // namespace wireprobe
