#include "probe/report/report.hpp"

#include <algorithm>

namespace wireprobe {

int exit_status(const Report& report) {
  if (!report.recording.trouble.empty()) return 2;
  const bool clean = std::ranges::all_of(report.comparison.findings, &Finding::accepted) &&
                     std::ranges::all_of(
                         report.checks, [](const Check& check) { return check.result == CheckResult::ok; }) &&
                     std::ranges::count(report.mutants, Fate::survived, &Mutant::fate) == 0;
  return clean ? 0 : 1;
}

}  // namespace wireprobe
