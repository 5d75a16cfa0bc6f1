#include <fmt/format.h>
#include <fmt/ranges.h>

#include "probe/cli/command.hpp"
#include "probe/cli/console.hpp"
#include "probe/cli/project.hpp"
#include "probe/model/text.hpp"
#include "probe/protocol/typed_lengths.hpp"

namespace wireprobe {
namespace {

void point_out_lengths(const Script& script) {
  bool any = false;
  for (const Probe& probe : script.probes) {
    for (const auto& [step, problem] : misfit_lengths(probe)) {
      if (step < probe.setup_steps && &probe != script.probes.data()) continue;
      print(printable(
          fmt::format("{}: {}, {}: {}\n", script.path, probe.name, step_label(probe, step), problem)));
      any = true;
    }
  }
  if (any) print("That is sent as typed. If it is a slip, let http or length do the counting.\n");
}

int check(const Options& options) {
  const Script script = load_script(options);
  if (script.servers.empty() && script.probes.empty() && script.codecs.empty())
    throw Error(script.path + ":1: there are no servers and no probes");
  compare_options(options, script);  // reads accepted.yaml
  point_out_lengths(script);
  std::vector<std::string> counts;
  const auto add = [&](std::size_t count, std::string_view noun) {
    if (count > 0) counts.push_back(count_of(count, noun));
  };
  add(script.servers.size(), "server");
  add(script.probes.size(), "probe");
  if (script.probes.empty() && script.codecs.empty()) counts.emplace_back("no probes yet");
  add(script.codecs.size(), "codec");
  add(script.cases.size(), "case");
  print(fmt::format("{} is valid: {}\n", printable(script.path), fmt::join(counts, ", ")));
  return 0;
}

const RegisterCommand registered{{
    .position = 900,
    .name = "check",
    .summary = "Validate a script and run nothing",
    .examples = "wireprobe check probes.yaml",
    .takes = "SCRIPT @servers --only",
    .run = check,
}};

}  // namespace
}  // namespace wireprobe
