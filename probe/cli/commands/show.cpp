#include <algorithm>

#include "probe/cli/command.hpp"
#include "probe/cli/console.hpp"
#include "probe/cli/project.hpp"

namespace wireprobe {
namespace {

int show(const Options& given) {
  Options options = given;
  const std::string& name = options.operands.front();
  Script script = load_script(options);
  std::erase_if(script.probes, [&](const Probe& probe) { return probe.name != name; });
  if (script.probes.empty()) throw Error(script.path + " has no probe named " + name);
  options.only = {name};
  const Report report = report_from_captures(options, script);
  if (!write_reports(report, options)) print(render_transcripts(report.recording, 0, terminal_style()));
  for (const Trouble& trouble : report.recording.trouble) say_trouble(trouble);
  return report.recording.trouble.empty() ? 0 : 2;
}

const RegisterCommand registered{{
    .position = 12,
    .name = "show",
    .summary = "Show one probe's stored transcripts side by side",
    .examples = "wireprobe show quit",
    .takes = "PROBE! --script @servers --captures --against @reports",
    .run = show,
}};

}  // namespace
}  // namespace wireprobe
