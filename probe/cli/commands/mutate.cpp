#include "probe/flows/mutate/mutate.hpp"

#include <algorithm>

#include "probe/cli/command.hpp"
#include "probe/cli/console.hpp"
#include "probe/cli/project.hpp"

namespace wireprobe {
namespace {

int run_mutate(const Options& options) {
  const Script script = load_script(options);
  require_servers_and_probes(script);
  const Server& target = find_server(script, options.target);
  Engine engine(engine_options(options, script));
  Mutation mutation = mutate(engine, target, script.probes,
                             {.workers = script.port ? 1 : options.jobs,
                              .patient = options.patient,
                              .selects = [&](std::size_t mutant) { return options.shard.holds(mutant); },
                              .on_progress = show_progress});

  Report report{.job = Report::Job::mutate, .recording = {.servers = {target.name}}};
  report.notes = std::move(mutation.notes);
  report.mutants = std::move(mutation.mutants);
  if (options.shard.count == 1 && std::ranges::all_of(report.mutants, [](const Mutant& mutant) {
        return mutant.fate == Fate::invalid;
      })) {
    report.recording.trouble.push_back(
        {target.name, "no mutant built and started, so the probes were not tested"});
  }
  return publish(report, options);
}

const RegisterCommand registered({
    .position = 70,
    .name = "mutate",
    .summary = "Plant defects in a copy of a server, and list those that no probe notices",
    .examples = "wireprobe mutate --target python\n"
                "wireprobe mutate --target go --shard 1/4 --json mutants-1.json",
    .takes = "SCRIPT --target! --servers --only --shard @engine @reports",
    .run = run_mutate,
});

}  // namespace
}  // namespace wireprobe
