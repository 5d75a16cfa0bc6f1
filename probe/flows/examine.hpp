#pragma once

#include <span>
#include <vector>

#include "diff/compare.hpp"
#include "probe/engine/engine.hpp"

namespace wireprobe {

struct ExamineOptions {
  CaptureMode mode;
  bool confirm = true;
  CompareOptions compare;
  /// Earlier captures of the same probes, in the same order. Their servers join the comparison as they are.
  const Recording* stored = nullptr;
};

struct Examination {
  Recording recording;  ///< The live servers first, then the stored ones.
  Comparison comparison;
  std::vector<ServerFacts> facts;  ///< [live server]
};

/// Captures, compares, and captures again on fresh servers whatever needs confirming. The servers must have
/// been built. Confirming waits until a second has passed since the first capture, so batch the probes.
Examination examine(Engine& engine, std::span<const Server> servers, std::span<const Probe> probes,
                    const ExamineOptions& options);

/// Builds each server, and takes those that fail out of `servers`.
std::vector<Trouble> build_servers(Engine& engine, std::vector<Server>& servers);

}  // namespace wireprobe
