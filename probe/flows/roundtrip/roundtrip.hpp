#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "probe/engine/engine.hpp"
#include "probe/model/script.hpp"
#include "probe/report/report.hpp"

namespace wireprobe {

struct RoundtripOptions {
  std::size_t workers = 0;    ///< Commands running at once; 0 chooses.
  std::size_t generated = 0;  ///< Values to try besides the script's cases.
  std::uint64_t seed = 1;
  /// Called from the workers' threads, one call at a time.
  std::function<void(std::string_view)> on_progress = [](std::string_view /*text*/) {};
};

/// Builds the script's codecs and takes each case through every encoder and every decoder. A codec that does
/// not build or cannot be run is trouble, and has no checks. Throws Error if there is nothing to check.
Report roundtrip(Engine& engine, const Script& script, const RoundtripOptions& options);

}  // namespace wireprobe
