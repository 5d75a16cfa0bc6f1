#include <fmt/format.h>

#include "probe/cli/command.hpp"
#include "probe/cli/console.hpp"
#include "probe/cli/project.hpp"
#include "probe/flows/examine.hpp"
#include "probe/store/captures.hpp"

namespace wireprobe {
namespace {

void keep_shard(std::vector<Probe>& probes, Shard shard) {
  std::vector<Probe> kept;
  for (std::size_t index = 0; index < probes.size(); ++index) {
    if (shard.holds(index)) kept.push_back(std::move(probes[index]));
  }
  probes = std::move(kept);
}

int run(const Options& options) {
  Script script = load_script(options);
  require_servers_and_probes(script);
  keep_shard(script.probes, options.shard);
  const std::string folder = captures_folder(options, script);
  ExamineOptions how{.mode = {.reuse = script.reuse, .patient = options.patient},
                     .confirm = !options.no_confirm,
                     .is_kept = true,
                     .compare = compare_options(options, script)};
  Recording stored;
  if (!options.against.empty()) how.stored = &(stored = load_stored(options, script, {folder}));

  EngineOptions settings = engine_options(options, script);
  settings.on_trouble = say_trouble;
  settings.on_progress = [passes = 0](std::size_t done, std::size_t total) mutable {
    passes += done == 1 ? 1 : 0;
    show_progress(fmt::format("{} {} of {}", passes > 1 ? "confirming" : "replaying", done, total));
  };
  Engine engine{std::move(settings)};
  std::vector<Server> built = script.servers;
  const std::vector<Trouble> unbuilt = build_servers(engine, built);
  for (const Trouble& trouble : unbuilt) say_trouble(trouble);
  Examination found = examine(engine, built, script.probes, how);
  for (const Trouble& trouble : unbuilt) {
    append_servers(found.recording, {.servers = {trouble.server},
                                     .captures = {script.probes.size(), std::vector<Capture>(1)},
                                     .trouble = {trouble}});
  }

  try {
    save_captures(folder, found.recording);
  } catch (const Error& error) {
    found.recording.trouble.push_back({.message = error.what()});
  }
  Report report = finish_report(options, script, std::move(found.recording), std::move(found.comparison));
  for (std::size_t server = 0; server < built.size(); ++server) {
    add_facts(report, options, built[server].name, found.facts[server]);
  }
  return publish(report, options);
}

const RegisterCommand registered{{
    .position = 10,
    .name = "run",
    .summary = "Replay the probes on each server, store the captures and report the differences",
    .examples = "wireprobe run\n"
                "wireprobe run probes.yaml --server old='./old $PORT' --server new='./new $PORT'\n"
                "wireprobe run --reuse --only 'auth-*' --html report.html\n"
                "wireprobe run --against captures-before",
    .takes = "SCRIPT @servers --captures --only --shard @engine --reuse --no-confirm --against @reports",
    .run = run,
}};

}  // namespace
}  // namespace wireprobe
