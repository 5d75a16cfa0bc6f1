#pragma once

#include <functional>
#include <span>
#include <vector>

#include "diff/compare.hpp"
#include "probe/engine/engine.hpp"

namespace wireprobe {

struct ExamineOptions {
  CaptureMode mode;
  bool confirm = true;
  bool each_probe_alone = false;  ///< See samples_wanted().
  /// A lone server is sampled until its captures show what is steady. See samples_wanted_alone().
  bool is_kept = false;
  CompareOptions compare;
  /// Earlier captures of the same probes, in the same order. Their servers join the comparison as they are.
  const Recording* stored = nullptr;
};

struct Examination {
  Recording recording;  ///< The live servers first, then the stored ones.
  Comparison comparison;
  std::vector<ServerFacts> facts;  ///< [live server]
};

/// Compares, and has `add_samples` replay probes on fresh servers, until no question is open. It is given
/// what samples_wanted() lists, and adds to the recording.
Comparison settle(const Recording& recording, const CompareOptions& options, bool each_probe_alone,
                  const std::function<void(std::span<const std::size_t>)>& add_samples);

/// Captures, and then settles every difference. The servers must have been built. Where a server's clock
/// cannot be skipped, that takes a second for any number of probes, so batch them.
Examination examine(Engine& engine, std::span<const Server> servers, std::span<const Probe> probes,
                    const ExamineOptions& options);

/// Builds each server, and takes those that fail out of `servers`.
std::vector<Trouble> build_servers(Engine& engine, std::vector<Server>& servers);

}  // namespace wireprobe
