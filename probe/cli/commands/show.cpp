#include <fmt/format.h>

#include <algorithm>

#include "diff/lookup.hpp"
#include "probe/cli/command.hpp"
#include "probe/cli/console.hpp"
#include "probe/cli/project.hpp"
#include "probe/model/text.hpp"

namespace wireprobe {
namespace {

int finish(const Report& report) {
  for (const Trouble& trouble : report.recording.trouble) say_trouble(trouble);
  return report.recording.trouble.empty() ? 0 : 2;
}

int show_probe(Options options, Script script, const std::string& name) {
  std::erase_if(script.probes, [&](const Probe& probe) { return probe.name != name; });
  options.only = {name};
  const Report report = report_from_captures(options, script);
  if (!write_reports(report, options)) print(render_transcripts(report.recording, 0, terminal_style()));
  return finish(report);
}

int show_finding(const Options& options, const Script& script, const std::string& prefix) {
  Report report = report_from_captures(options, script);
  try {
    report.comparison.findings = {FindingsById{report.comparison}.find(prefix)};
  } catch (const Error& error) {
    finish(report);
    throw Error(
        fmt::format("{} has no probe named {}, and {}", script.path, printable(prefix), error.what()));
  }
  if (!write_reports(report, options))
    print(render_finding(report, report.comparison.findings.front(), terminal_style()));
  return finish(report);
}

int show(const Options& options) {
  const std::string& name = options.operands.front();
  Script script = load_script(options);
  if (std::ranges::count(script.probes, name, &Probe::name) == 0) return show_finding(options, script, name);
  return show_probe(options, std::move(script), name);
}

const RegisterCommand registered{{
    .position = 12,
    .name = "show",
    .summary = "Show one probe's stored transcripts side by side, or all that one finding holds",
    .examples = "wireprobe show quit\n"
                "wireprobe show error-text-ff42256c",
    .takes = "PROBE|FINDING! --script @servers --captures --only --against @reports",
    .run = show,
}};

}  // namespace
}  // namespace wireprobe
