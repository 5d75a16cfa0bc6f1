#include "probe/flows/roundtrip/roundtrip.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>

#include "probe/cli/command.hpp"
#include "probe/cli/console.hpp"
#include "probe/cli/project.hpp"
#include "probe/script/script.hpp"

namespace wireprobe {
namespace {

Script select(Script script, const Options& options) {
  for (const std::string& name : options.skip) {
    if (std::ranges::count(script.codecs, name, &Codec::name) == 0) {
      throw Error(fmt::format("--skip {}: {} has no codec of that name", name, script.path));
    }
  }
  std::erase_if(script.codecs,
                [&](const Codec& codec) { return std::ranges::count(options.skip, codec.name) > 0; });
  if (options.only.empty()) return script;
  std::erase_if(script.cases, [&](const Case& item) {
    return std::ranges::none_of(options.only, [&](const std::string& glob) {
      return fnmatch(glob.c_str(), item.name.c_str(), 0) == 0;
    });
  });
  if (script.cases.empty()) throw Error(fmt::format("--only selects no case of {}", script.path));
  return script;
}

/// Codecs inherit our environment, so they can print a secret.
Report masked(Report report, const Mask& secrets) {
  for (Check& check : report.checks) {
    for (Bytes* text : {&check.value, &check.wire, &check.decoded, &check.problem})
      *text = secrets.apply(*text);
  }
  for (Trouble& trouble : report.recording.trouble) trouble.message = secrets.apply(trouble.message);
  return report;
}

int run_roundtrip(const Options& options) {
  const Script script = select(read_script(options.script), options);
  const Values secrets = secret_values(script);
  Engine engine({.secrets = secrets});
  const RoundtripOptions how{.workers = options.jobs,
                             .generated = options.cases.value_or(0),
                             .seed = options.seed,
                             .on_progress = show_progress};
  return publish(masked(roundtrip(engine, script, how), Mask{{}, secrets}), options);
}

const RegisterCommand registered({
    .position = 80,
    .name = "roundtrip",
    .summary = "Check every encoder against every decoder",
    .examples = "wireprobe roundtrip codecs.yaml\n"
                "wireprobe roundtrip codecs.yaml --cases 500 --seed 7",
    .takes = "SCRIPT --only --skip --cases --seed --jobs @reports",
    .run = run_roundtrip,
});

}  // namespace
}  // namespace wireprobe
