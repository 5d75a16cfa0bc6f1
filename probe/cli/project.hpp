#pragma once

#include <string>
#include <vector>

#include "probe/cli/options.hpp"
#include "probe/engine/engine.hpp"
#include "probe/model/script.hpp"
#include "probe/report/report.hpp"

namespace wireprobe {

/// The script as the command line changes it: --server, --servers, --skip, --only, --idle and --reuse are
/// applied, --shard is not. Throws Error if --skip names no server or --only selects no probe.
/// With `only_for_servers`, there need be no probes.yaml if the command line names the servers.
Script load_script(const Options& options, bool only_for_servers = false);

/// Throws Error, with advice, unless the script has servers and probes.
void require_servers_and_probes(const Script& script);

/// Throws Error, listing the servers, if there is none of that name.
const Server& find_server(const Script& script, const std::string& name);

std::string captures_folder(const Options& options, const Script& script);
std::string accepted_file(const Script& script);

/// Those of the script's secrets that are set in the environment.
Values secret_values(const Script& script);

/// Reads the secrets from the environment, and throws Error if one is not set. It sets only `on_notice`.
/// From here on Ctrl-C throws Interrupted from the engine.
EngineOptions engine_options(const Options& options, const Script& script);

/// The report that `run` would give for this recording, less the comparison and the verdicts.
Report start_report(const Options& options, const Script& script, Recording recording);

/// Notes the server's program and, with -v, says why it was waited for.
void add_facts(Report& report, const Options& options, const std::string& server, const ServerFacts& facts);

/// Whether --only or --shard leaves probes out.
bool is_partial(const Options& options);

/// With accepted.yaml.
CompareOptions compare_options(const Options& options, const Script& script);

/// The captures under --against, with their servers named NAME@stored. Throws Error if that is the folder
/// of the current ones.
Recording load_stored(const Options& options, const Script& script, const std::vector<std::string>& current);

/// The report on a comparison of servers, with the verdicts. A whole run that shows nothing at all is
/// trouble.
Report finish_report(const Options& options, const Script& script, Recording recording,
                     Comparison comparison);

/// Loads the stored captures of the script's probes and compares them, with accepted.yaml and --against.
/// `folders` defaults to captures_folder().
Report report_from_captures(const Options& options, const Script& script,
                            std::vector<std::string> folders = {});

/// The same, for a command that acts on a finding. Throws Error if there is any trouble.
Report report_from_complete_captures(const Options& options, const Script& script);

}  // namespace wireprobe
