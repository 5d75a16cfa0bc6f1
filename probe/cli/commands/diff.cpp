#include "probe/cli/command.hpp"
#include "probe/cli/console.hpp"
#include "probe/cli/project.hpp"

namespace wireprobe {
namespace {

int diff(const Options& options) {
  std::vector<std::string> folders = options.operands;
  if (!options.captures.empty()) folders.push_back(options.captures);
  return publish(report_from_captures(options, load_script(options), std::move(folders)), options);
}

const RegisterCommand registered{{
    .position = 11,
    .name = "diff",
    .summary = "Report the differences in stored captures, with no server running",
    .examples = "wireprobe diff\n"
                "wireprobe diff shard-1 shard-2 --junit report.xml",
    .takes = "DIR... --script @servers --captures --only --against @reports",
    .run = diff,
}};

}  // namespace
}  // namespace wireprobe
