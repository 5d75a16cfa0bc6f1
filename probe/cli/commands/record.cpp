#include "probe/flows/record/record.hpp"

#include <fmt/format.h>

#include "probe/cli/command.hpp"
#include "probe/cli/console.hpp"
#include "probe/cli/project.hpp"
#include "probe/model/text.hpp"
#include "probe/script/limits.hpp"
#include "probe/script/script.hpp"
#include "probe/store/files.hpp"

namespace wireprobe {
namespace {

std::string secrets_to_set(const Recorded& recorded) {
  if (recorded.secrets.empty()) return {};
  std::string text = "Set these in the environment before you run the script:\n";
  for (const Credential& secret : recorded.secrets)
    text += fmt::format("  {}: {}\n", secret.name, secret.origin);
  return text;
}

std::string outcome_of_replay(const Recorded& recorded, const Server& target) {
  if (!recorded.replayed) return "The probes were not replayed.\n";
  std::string strays;
  for (const RecordedProbe& each : recorded.probes) {
    if (each.strays > 0)
      strays += fmt::format("  {} does not repeat: {}\n", each.probe.name, each.difference);
  }
  if (strays.empty()) return fmt::format("Replayed on {}: every probe got the same replies.\n", target.name);
  return fmt::format(
      "Replayed on {}:\n{}The cause may be a clock, a random value, or {}.\n", target.name, strays,
      target.address ? "state that the running server has kept" : "a race between connections");
}

int run(const Options& options) {
  refuse_overwrite(options.output, options.force);
  Script script = load_script(options, true);
  // The script's own probes are not run, so its secrets need not be set.
  std::erase_if(script.secrets, [](const std::string& name) { return std::getenv(name.c_str()) == nullptr; });
  const Server& target = find_server(script, options.target);
  const Recorded recorded = record(script, target, options.operands, engine_options(options, script));

  // The client's command is left out, since it may hold a password.
  const std::string text =
      write_script(recorded.script, options.output,
                   "Recorded from a client of " + target.name + ".\n" + secrets_to_set(recorded));
  if (text.size() > limits::script_bytes) {
    throw Error(fmt::format("the script would be over the limit of {} MiB; record less at a time",
                            limits::script_bytes / limits::mebibyte));
  }
  write_file(options.output, text);
  for (const std::string& warning : recorded.warnings) say(warning);
  print(
      printable(fmt::format("\nRecorded {} as {} in {}.\n{}{}", count_of(recorded.connections, "connection"),
                            count_of(recorded.probes.size(), "probe"), options.output,
                            secrets_to_set(recorded), outcome_of_replay(recorded, target))));
  if (recorded.failure) std::rethrow_exception(recorded.failure);
  return 0;
}

const RegisterCommand command{{
    .position = 90,
    .name = "record",
    .summary = "Turn the traffic of a real client into a script",
    .examples = "wireprobe record --target redis -o recorded.yaml -- redis-cli -p '$PORT' SET k v\n"
                "wireprobe record --target old -o suite.yaml -- pytest tests/",
    .takes = "--target! -o! CLIENT...! --script @servers --jobs --idle --force",
    .run = run,
}};

}  // namespace
}  // namespace wireprobe
