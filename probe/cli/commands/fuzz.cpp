#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "probe/cli/command.hpp"
#include "probe/cli/console.hpp"
#include "probe/cli/project.hpp"
#include "probe/engine/interrupt.hpp"
#include "probe/flows/examine.hpp"
#include "probe/flows/fuzz/results/results.hpp"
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

SearchOptions search_options(const Options& options, const ResultOptions& shared) {
  return {.schedule = {options.seed, options.shard.index, options.shard.count},
          .cases = options.cases || options.time ? options.cases : default_cases,
          .time = options.time,
          .patient = options.patient,
          .only_in = options.in,
          .accepted = shared.accepted,
          .secrets = shared.secrets};
}

std::string progress_line(const Search& search, std::size_t done, std::size_t total) {
  const std::size_t cases =
      search.cases_done() + search.cases_running() * done / std::max<std::size_t>(total, 1);
  return fmt::format("{}, {} kept{}", count_of(cases, "case"), search.ledger().kept().size(),
                     search.suspects_running() > 0 ? ", confirming and shrinking" : "");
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

void add_notes(Report& report, const Options& options, const Search& search) {
  std::vector<std::string>& notes = report.notes;
  const Ledger& ledger = search.ledger();
  if (ledger.accepted_seen() > 0) {
    notes.push_back(
        fmt::format("Left out {} that accepted.yaml holds.", count_of(ledger.accepted_seen(), "difference")));
  }
  if (ledger.refuted() > 0) {
    notes.push_back(fmt::format("{} on reused servers did not recur on fresh ones.",
                                count_of(ledger.refuted(), "difference")));
  }

  if (search.unchecked() > 0) {
    notes.push_back(fmt::format("{} looked new, but the search ended before fresh servers could confirm it.",
                                count_of(search.unchecked(), "more case")));
  }
  if (options.verbose) {
    notes.push_back(fmt::format("Searching took {:.0f}% of the time.", 100 * search.share_of_searching()));
  }
  const std::size_t kept = report.recording.probes.size();
  notes.push_back(fmt::format("{} {} with seed {}.{}", interrupt_signal() != 0 ? "Interrupted after" : "Ran",
                              count_of(search.cases_done(), "case"), options.seed,
                              !options.output.empty()
                                  ? fmt::format(" Wrote {} to {}.", count_of(kept, "probe"), options.output)
                              : kept > 0 ? " Pass -o FILE to keep the probes."
                                         : ""));
}

/// Why the search shows nothing, if it could not have shown anything.
std::optional<std::string> futility_of(const Search& search) {
  const Ledger& ledger = search.ledger();
  if (!ledger.kept().empty()) return std::nullopt;
  if (search.ran_out_of_time() && search.cases_done() == 0)
    return "--time was over before the first cases had run";
  if (search.ran_out_of_time() && ledger.refuted() == 0 && search.unchecked() > 0) {
    return "--time was over before fresh servers could confirm the first difference";
  }
  if (search.cases_done() == 0 || search.lab().heard_anything()) return std::nullopt;
  return "no server sent a single byte, so nothing was compared";
}

int fuzz(const Options& options) {
  const Script script = load_script(options);
  check_request(options, script);

  std::optional<Search> search;
  EngineOptions settings = engine_options(options, script);
  settings.on_progress = [&](std::size_t done, std::size_t total) {
    show_progress(progress_line(*search, done, total));
  };
  ResultOptions shared{.reference = script.reference,
                       .accepted = compare_options(options, script).accepted,
                       .secrets = settings.secrets};
  Engine engine(std::move(settings));
  std::vector<Server> servers = script.servers;
  std::vector<Trouble> trouble = build_servers(engine, servers);
  search.emplace(engine, servers, script.probes, search_options(options, shared));
  const Lab& lab = search->lab();
  shared.servers = lab.names();
  try {
    search->run([&] {
      if (!options.output.empty())
        save(options, script, results_of(search->ledger().kept(), shared).recording.probes);
    });
  } catch (const Interrupted&) {
    if (search->cases_done() == 0 && interrupt_signal() != 0) throw;
  }

  FuzzResults found = results_of(search->ledger().kept(), shared);
  trouble.insert(trouble.end(), lab.trouble().begin(), lab.trouble().end());
  if (const auto futility = futility_of(*search); futility && trouble.empty())
    trouble.push_back({"", *futility});
  found.recording.trouble = std::move(trouble);
  // A search that could not start must not wipe out what an earlier one found.
  const bool has_result = !found.recording.probes.empty() || found.recording.trouble.empty();
  if (!options.output.empty() && has_result) save(options, script, found.recording.probes);

  Report report = start_report(options, script, std::move(found.recording));
  report.comparison = std::move(found.comparison);
  for (std::size_t server = 0; server < servers.size(); ++server)
    add_facts(report, options, servers[server].name, lab.facts()[server]);
  report.notes.insert(report.notes.end(), found.notes.begin(), found.notes.end());
  if (has_result) add_notes(report, options, *search);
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
                "wireprobe fuzz --in 'body*' --in 'query*' -o found.yaml\n"
                "wireprobe fuzz --cases 100000 --shard 1/4 -o found-1.yaml",
    .takes = "SCRIPT --seed --cases --time -o --force --only --in --shard --allow-running @servers @engine "
             "@reports",
    .run = fuzz,
}};

}  // namespace
}  // namespace wireprobe
