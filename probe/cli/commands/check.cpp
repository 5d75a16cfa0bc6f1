#include <fmt/format.h>

#include "probe/cli/command.hpp"
#include "probe/cli/console.hpp"
#include "probe/cli/project.hpp"
#include "probe/model/text.hpp"

namespace wireprobe {
namespace {

int check(const Options& options) {
  const Script script = load_script(options);
  if (script.probes.empty() && script.codecs.empty()) throw Error(script.path + ":1: there are no probes");
  compare_options(options, script);  // reads accepted.yaml
  std::vector<std::string> counts;
  const auto add = [&](std::size_t count, std::string_view noun) {
    if (count > 0) counts.push_back(count_of(count, noun));
  };
  add(script.servers.size(), "server");
  add(script.probes.size(), "probe");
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
