#include "probe/flows/roundtrip/roundtrip.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>

#include "probe/cli/command.hpp"
#include "probe/cli/console.hpp"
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

int run_roundtrip(const Options& options) {
  const Script script = select(read_script(options.script), options);
  Engine engine({});
  return publish(roundtrip(engine, script,
                           {.workers = options.jobs,
                            .generated = options.cases.value_or(0),
                            .seed = options.seed,
                            .on_progress = show_progress}),
                 options);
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
