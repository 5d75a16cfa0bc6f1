#pragma once

#include "probe/cli/options.hpp"

namespace wireprobe {

/// Throws Error if --json or its like names a file that holds something else than such a report, as in
/// `run --json probes.yaml`, or if two of them name the same file.
void check_report_files(const Options& options);

}  // namespace wireprobe
