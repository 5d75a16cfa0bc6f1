#include "probe/cli/project.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <fnmatch.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "probe/cli/console.hpp"
#include "probe/engine/interrupt.hpp"
#include "probe/protocol/dissector.hpp"
#include "probe/report/verdicts.hpp"
#include "probe/report/waits.hpp"
#include "probe/script/accepted.hpp"
#include "probe/script/script.hpp"
#include "probe/store/captures.hpp"

namespace wireprobe {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> names_of_servers(const Script& script) {
  std::vector<std::string> names;
  names.reserve(script.servers.size());
  for (const Server& server : script.servers) names.push_back(server.name);
  return names;
}

std::string beside_script(const Script& script, std::string_view name) {
  return fs::path{script.path}.replace_filename(name);
}

void replace_servers(const Options& options, Script& script) {
  if (!options.servers.empty()) script.servers = read_servers(options.servers);
  for (const std::string& option : options.server) {
    Server server = parse_server_option(option);
    if (std::ranges::count(script.servers, server.name, &Server::name) > 0) {
      throw Error("two servers are named " + server.name);
    }
    script.servers.push_back(std::move(server));
  }
}

void skip_servers(const Options& options, Script& script) {
  for (const std::string& name : options.skip) {
    if (std::ranges::count(script.codecs, name, &Codec::name) == 0) find_server(script, name);
  }
  const auto is_skipped = [&](const auto& one) { return std::ranges::count(options.skip, one.name) > 0; };
  const bool had_any =
      std::erase_if(script.servers, is_skipped) + std::erase_if(script.codecs, is_skipped) > 0;
  if (had_any && script.servers.empty() && script.codecs.empty()) throw Error("--skip leaves nothing to run");
}

void select_by_name(const Options& options, Script& script) {
  const auto is_left_out = [&](const auto& one) {
    return std::ranges::none_of(options.only, [&](const std::string& glob) {
      return glob == one.name || ::fnmatch(glob.c_str(), one.name.c_str(), 0) == 0;
    });
  };
  std::erase_if(script.probes, is_left_out);
  std::erase_if(script.cases, is_left_out);
  if (script.probes.empty() && script.cases.empty()) {
    throw Error(
        fmt::format("no probe of {} matches --only {}", script.path, fmt::join(options.only, " or ")));
  }
}

/// A script with no servers of its own has those that left captures.
Script with_stored_servers(const Options& options, Script script, const std::vector<std::string>& folders) {
  if (script.probes.empty()) throw Error(script.path + " has no probes");
  if (!script.servers.empty()) return script;
  for (std::string& name : stored_servers(folders)) script.servers.push_back({.name = std::move(name)});
  if (script.servers.empty()) {
    throw Error(
        fmt::format("there are no captures in {}; `wireprobe run` makes them", fmt::join(folders, ", ")));
  }
  skip_servers(options, script);
  return script;
}

bool is_same_folder(const fs::path& one, const fs::path& other) {
  const auto resolved = [](const fs::path& path) { return fs::weakly_canonical(fs::absolute(path)) / ""; };
  return resolved(one) == resolved(other);
}

bool has_bytes(const Recording& recording) {
  for (const auto& captures : recording.captures) {
    for (const Capture& capture : captures) {
      for (const Transcript& sample : capture.samples) {
        if (!std::ranges::all_of(sample.entries, &Bytes::empty, &Entry::bytes)) return true;
      }
    }
  }
  return false;
}

/// The words of a `run` on the same servers.
std::vector<std::string> rerun_words(const Options& options, const Script& script) {
  std::vector<std::string> words{"wireprobe", "run", script.path};
  const auto add = [&](std::string_view option, const std::string& value) {
    if (!value.empty()) words.insert(words.end(), {std::string{option}, value});
  };
  add("--servers", options.servers);
  for (const std::string& server : options.server) add("--server", server);
  for (const std::string& server : options.skip) add("--skip", server);
  add("--against", options.against);
  if (options.idle) add("--idle", format_duration(*options.idle));
  if (options.patient) words.emplace_back("--patient");
  return words;
}

/// Before any server starts, since a Wireshark dissector needs tshark.
void require_protocols(const Script& script) {
  std::set<std::string_view> names{script.settings.protocol};
  for (const Probe& probe : script.probes) names.insert(probe.settings.protocol);
  try {
    std::ranges::for_each(names, check_protocol);
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", script.path, error.what()));
  }
}

}  // namespace

Script load_script(const Options& options, bool only_for_servers) {
  const bool replaced = !options.server.empty() || !options.servers.empty();
  const bool needless =
      only_for_servers && replaced && options.script == Options{}.script && !fs::exists(options.script);
  Script script = needless ? Script{} : read_script(options.script, !replaced);
  replace_servers(options, script);
  if (!script.servers.empty() || !script.codecs.empty()) skip_servers(options, script);
  if (std::ranges::count(script.servers, script.reference, &Server::name) == 0 && !script.servers.empty()) {
    if (replaced && !script.reference.empty())
      say("the reference, " + script.reference + ", is not among the servers");
    script.reference.clear();
  }
  if (!options.only.empty()) select_by_name(options, script);
  if (options.idle) {
    script.settings.idle = *options.idle;
    for (Probe& probe : script.probes) probe.settings.idle = *options.idle;
  }
  script.reuse = script.reuse || options.reuse;
  require_protocols(script);
  return script;
}

void require_servers_and_probes(const Script& script) {
  if (script.probes.empty()) throw Error(script.path + " has no probes");
  if (script.servers.empty()) {
    throw Error(script.path +
                " has no servers: add `servers:` to it, or pass --server NAME=COMMAND for each");
  }
}

const Server& find_server(const Script& script, const std::string& name) {
  const auto found = std::ranges::find(script.servers, name, &Server::name);
  if (found != script.servers.end()) return *found;
  throw Error(fmt::format("there is no server named {}; the servers are: {}", name,
                          fmt::join(names_of_servers(script), ", ")));
}

std::string captures_folder(const Options& options, const Script& script) {
  return options.captures.empty() ? beside_script(script, "captures") : options.captures;
}

std::string accepted_file(const Script& script) { return beside_script(script, "accepted.yaml"); }

Values secret_values(const Script& script) {
  Values values;
  for (const std::string& name : script.secrets) {
    if (const char* value = std::getenv(name.c_str())) values[name] = value;
  }
  return values;
}

EngineOptions engine_options(const Options& options, const Script& script) {
  Values secrets = with_fallbacks(secret_values(script), script);
  for (const std::string& name : script.secrets) {
    if (secrets[name].empty()) throw Error("the secret " + name + " is not set in the environment");
  }
  catch_interrupts();
  return {.jobs = options.jobs,
          .port = script.port,
          .startup = script.startup,
          .secrets = std::move(secrets),
          .on_notice = say};
}

Report start_report(const Options& options, const Script& script, Recording recording) {
  Report report{.recording = std::move(recording), .reference = script.reference};
  // The shell has put a secret's value into the command line if it stood in double quotes.
  const Mask secrets{{}, secret_values(script)};
  for (std::string& word : rerun_words(options, script))
    report.rerun.push_back(secrets.apply(std::move(word)));
  for (const Server& server : script.servers) {
    if (!server.address) continue;
    report.notes.push_back(
        server.name +
        " was running already and was never restarted, so nothing is confirmed on a fresh "
        "start of it: a difference may come from its earlier state, and a crash shows only as "
        "a lost connection");
  }
  return report;
}

void add_facts(Report& report, const Options& options, const std::string& server, const ServerFacts& facts) {
  if (!facts.program.empty()) report.programs[server] = facts.program;
  if (options.verbose) say_waits(server, facts);
  if (options.patient) return;
  if (auto why = explain_waits(server, facts.steps, facts.waits, facts.cures))
    report.waits.push_back(std::move(*why));
}

bool is_partial(const Options& options) { return !options.only.empty() || options.shard.count > 1; }

CompareOptions compare_options(const Options& options, const Script& script) {
  return {.accepted = load_accepted(accepted_file(script)),
          .against_stored = !options.against.empty(),
          .partial = is_partial(options) || !options.skip.empty()};
}

Recording load_stored(const Options& options, const Script& script, const std::vector<std::string>& current) {
  for (const std::string& folder : current) {
    if (is_same_folder(folder, options.against)) {
      throw Error("--against " + options.against +
                  " is the folder of the current captures, which would be compared with themselves; copy it "
                  "first, or choose another with --captures");
    }
  }
  Recording stored = load_captures({options.against}, names_of_servers(script), script.probes);
  for (std::string& name : stored.servers) name += "@stored";
  for (Trouble& trouble : stored.trouble) {
    if (!trouble.server.empty()) trouble.server += "@stored";
  }
  return stored;
}

Report finish_report(const Options& options, const Script& script, Recording recording,
                     Comparison comparison) {
  const bool only_silence =
      std::ranges::all_of(comparison.findings, [](const Finding& one) { return one.kind == Kind::silence; });
  if (!is_partial(options) && only_silence && recording.trouble.empty() && !has_bytes(recording)) {
    recording.trouble.push_back(
        {.message = "no server sent a single byte, so nothing was compared; check `eol` and the payloads"});
  }
  Report report = start_report(options, script, std::move(recording));
  report.comparison = std::move(comparison);
  report.verdicts = judge_servers(script.spec, script.servers, report.recording);
  return report;
}

Report report_from_captures(const Options& options, const Script& given, std::vector<std::string> folders) {
  if (folders.empty()) folders.push_back(captures_folder(options, given));
  Script script = with_stored_servers(options, given, folders);
  const std::optional<Recording> stored =
      options.against.empty() ? std::nullopt : std::optional{load_stored(options, script, folders)};
  Recording recording = load_captures(folders, names_of_servers(script), std::move(script.probes));
  if (stored) append_servers(recording, *stored);
  Comparison comparison = compare(recording, compare_options(options, script));
  return finish_report(options, script, std::move(recording), std::move(comparison));
}

Report report_from_complete_captures(const Options& options, const Script& script) {
  Report report = report_from_captures(options, script);
  if (report.recording.trouble.empty()) return report;
  std::ranges::for_each(report.recording.trouble, say_trouble);
  throw Error("the captures are incomplete; run again, or narrow them with --skip or --only");
}

}  // namespace wireprobe
