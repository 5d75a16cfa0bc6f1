#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "probe/cli/command.hpp"
#include "probe/cli/console.hpp"
#include "probe/cli/project.hpp"
#include "probe/engine/interrupt.hpp"
#include "probe/flows/examine.hpp"
#include "probe/flows/fuzz/harvest.hpp"
#include "probe/flows/fuzz/search.hpp"
#include "probe/script/script.hpp"
#include "probe/store/files.hpp"

namespace wireprobe {
namespace {

constexpr std::size_t default_cases = 3000;

void check_request(const Options& options, const Script& script) {
  require_servers_and_probes(script);
  for (const Server& server : script.servers) {
    if (!server.address || options.allow_running) continue;
    throw Error(
        fmt::format("{} is running already, and fuzzing may crash it or change its data\n"
                    "If it is yours to break, pass --allow-running. Otherwise pass --skip {}.",
                    server.name, server.name));
  }
  if (options.output.empty()) return;
  std::error_code missing;
  if (std::filesystem::equivalent(options.output, script.path, missing)) {
    throw Error(fmt::format("{} holds the probes to start from, so give -o another file", options.output));
  }
  refuse_overwrite(options.output, options.force);
}

SearchOptions search_options(const Options& options) {
  return {.seed = options.seed,
          .cases = options.cases || options.time ? options.cases : default_cases,
          .time = options.time,
          .shard = options.shard.index,
          .shards = options.shard.count,
          .patient = options.patient};
}

std::string progress_line(const Search& search, std::size_t done, std::size_t total) {
  const std::size_t cases =
      search.cases_done() + search.cases_running() * done / std::max<std::size_t>(total, 1);
  const Search::Stage stage = search.stage();
  return fmt::format("{}, {} kept{}", count_of(cases, "case"), search.discoveries().size(),
                     stage == Search::Stage::confirming  ? ", confirming"
                     : stage == Search::Stage::shrinking ? ", shrinking"
                                                         : "");
}

void save(const Options& options, Script script, std::vector<Probe> probes) {
  script.probes = std::move(probes);
  script.reuse = false;
  script.codecs.clear();
  script.cases.clear();
  const std::string source = std::filesystem::path(script.path).filename();
  write_file(options.output,
             write_script(script, options.output,
                          fmt::format("Found by wireprobe fuzz {} --seed {}", source, options.seed)));
}

void add_notes(Report& report, const Options& options, const Search& search, bool interrupted) {
  std::vector<std::string>& notes = report.notes;
  if (search.refuted() > 0) {
    notes.push_back(fmt::format("{} on reused servers did not recur on fresh ones.",
                                count_of(search.refuted(), "difference")));
  }
  if (search.unchecked() > 0) {
    notes.push_back(fmt::format("{} looked new, but the search ended before fresh servers could confirm it.",
                                count_of(search.unchecked(), "more case")));
  }
  const std::string kept = count_of(report.recording.probes.size(), "probe");
  notes.push_back(fmt::format("{} {} with seed {}. {}", interrupted ? "Interrupted after" : "Ran",
                              count_of(search.cases_done(), "case"), options.seed,
                              !options.output.empty() ? fmt::format("Wrote {} to {}.", kept, options.output)
                              : report.recording.probes.empty() ? "The servers agreed on all."
                                                                : "Pass -o FILE to keep the probes."));
}

int fuzz(const Options& options) {
  const Script script = load_script(options);
  check_request(options, script);

  std::optional<Search> search;
  EngineOptions settings = engine_options(options, script);
  settings.on_progress = [&](std::size_t done, std::size_t total) {
    show_progress(progress_line(*search, done, total));
  };
  Engine engine(std::move(settings));
  std::vector<Server> servers = script.servers;
  std::vector<Trouble> trouble = build_servers(engine, servers);
  search.emplace(engine, servers, script.probes, search_options(options));

  const CompareOptions comparing{.partial = true};
  const auto gather = [&] {
    return harvest(search->discoveries(), search->lab().names(), script.reference, comparing);
  };
  bool interrupted = false;
  try {
    search->run([&] {
      if (!options.output.empty()) save(options, script, gather().recording.probes);
    });
  } catch (const Interrupted&) {
    if (search->cases_done() == 0) throw;
    interrupted = true;
  }

  Harvest found = gather();
  const Lab& lab = search->lab();
  trouble.insert(trouble.end(), lab.trouble().begin(), lab.trouble().end());
  if (trouble.empty() && search->cases_done() > 0 && found.comparison.findings.empty() &&
      !lab.heard_anything()) {
    trouble.push_back({"", "no server sent a single byte, so nothing was compared"});
  }
  found.recording.trouble = std::move(trouble);
  // A search that could not start must not wipe out what an earlier one found.
  const bool has_result = !found.recording.probes.empty() || found.recording.trouble.empty();
  if (!options.output.empty() && has_result) save(options, script, found.recording.probes);

  Report report = start_report(options, script, std::move(found.recording));
  report.comparison = std::move(found.comparison);
  for (const auto& [name, facts] : lab.facts()) add_facts(report, options, name, facts);
  report.notes.insert(report.notes.end(), found.notes.begin(), found.notes.end());
  if (has_result) add_notes(report, options, *search, interrupted);
  report.rerun.clear();
  if (!options.output.empty()) report.rerun = {"wireprobe", "run", options.output};
  return publish(report, options);
}

const RegisterCommand registered{{
    .position = 60,
    .name = "fuzz",
    .summary = "Search for new differences, and write them as a script of shrunk probes",
    .examples = "wireprobe fuzz -o found.yaml\n"
                "wireprobe fuzz --seed 7 --time 10m -o found.yaml --force\n"
                "wireprobe fuzz --cases 100000 --shard 1/4 -o found-1.yaml",
    .takes =
        "SCRIPT --seed --cases --time -o --force --only --shard --allow-running @servers @engine @reports",
    .run = fuzz,
}};

}  // namespace
}  // namespace wireprobe
