#include "probe/flows/record/record.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "probe/cli/command.hpp"
#include "probe/cli/console.hpp"
#include "probe/cli/project.hpp"
#include "probe/model/text.hpp"
#include "probe/script/limits.hpp"
#include "probe/script/script.hpp"
#include "probe/store/files.hpp"

namespace wireprobe {
namespace {

using recorder::Recorded;
using recorder::Secret;

std::string secrets_to_set(const Recorded& recorded) {
  std::string text;
  for (const Secret& secret : recorded.secrets) {
    if (!secret.fallback) text += fmt::format("  {}: {}\n", secret.name, secret.origin);
  }
  return text.empty() ? "" : "Set these in the environment before you run the script:\n" + text;
}

std::string secrets_with_fallbacks(const Recorded& recorded) {
  std::string text;
  for (const Secret& secret : recorded.secrets) {
    if (!secret.fallback || secret.fallback->base64) continue;
    const std::string& file = secret.fallback->file;
    text += fmt::format("  {}: {}\n", secret.name,
                        file.empty() ? "a made-up value, which does as well"
                                     : "read from " + std::filesystem::proximate(file).string());
  }
  return text.empty() ? "" : "These need no variable:\n" + text;
}

std::string outcome_of_replay(const Recorded& recorded, const Server* target) {
  if (!recorded.replayed) return "The probes were not replayed.\n";
  if (!recorded.strays.empty()) {
    return fmt::format(
        "Replayed on {}:\n  {}\nThe cause may be a clock, a random value, or {}.\n", target->name,
        fmt::join(recorded.strays, "\n  "),
        target->address ? "state that the running server has kept" : "a race between connections");
  }
  if (!recorded.setbacks.empty()) return {};
  return fmt::format("Replayed on {}: every probe got the same replies.\n", target->name);
}

[[noreturn]] void fail_with_setbacks(const Recorded& recorded, const Server& target) {
  const bool has_proof = std::ranges::any_of(recorded.secrets, &Secret::is_proof);
  const char* cause = has_proof ? "The login answers a challenge, so it cannot be replayed. Compute the "
                                  "answer with a `command` step."
                      : target.address ? "The running server may have kept what the client did, or the "
                                         "client computed something that it sent."
                                       : "The client may have computed something that it sent, or the server "
                                         "keeps its state outside $DIR.";
  throw Error(fmt::format("trouble: the replay on {} turned success into failure:\n  {}\n{}", target.name,
                          fmt::join(recorded.setbacks, "\n  "), cause));
}

const Server* target_of(const Options& options, const Script& script) {
  const bool has_client = !options.operands.empty() || options.listen;
  if (!options.from.empty() && has_client) throw Error("--from takes the place of a client, and of --listen");
  if (options.target.empty() && !options.from.empty()) return nullptr;
  if (options.target.empty()) throw Error("--target is required: the server that the client talks to");
  const Server& target = find_server(script, options.target);
  if (options.from.empty() && !has_client && target.transport != Transport::stdio)
    throw Error("give the client's command after --, or else --listen PORT or --from FILE");
  return &target;
}

int run(const Options& options) {
  refuse_overwrite(options.output, options.force);
  const bool needs_no_script = !options.from.empty() && options.target.empty() && options.server.empty() &&
                               options.servers.empty() && options.script == Options{}.script &&
                               !std::filesystem::exists(options.script);
  Script script = needs_no_script ? Script{} : load_script(options, true);
  // The script's own probes are not run, so its secrets need not be set.
  std::erase_if(script.secrets, [&](const std::string& name) {
    return std::getenv(name.c_str()) == nullptr && !script.fallbacks.contains(name);
  });
  const Server* target = target_of(options, script);
  const Recorded recorded =
      recorder::record(script,
                       {.target = target,
                        .from = options.from,
                        .listen = {options.operands, options.listen, say},
                        .scripts = {options.script, options.servers, options.output, options.from}},
                       engine_options(options, script));

  // The client's command is left out, since it may hold a password.
  const std::string source = options.from.empty() ? "a client of " + target->name
                                                  : std::filesystem::path{options.from}.filename().string();
  const std::string text = write_script(recorded.script, options.output,
                                        "Recorded from " + source + ".\n" + secrets_to_set(recorded));
  if (text.size() > limits::script_bytes) {
    throw Error(fmt::format("the script would be over the limit of {} MiB; record less at a time",
                            limits::script_bytes / limits::mebibyte));
  }
  write_file(options.output, text);
  for (const std::string& warning : recorded.warnings) say(warning);
  const std::string summary =
      fmt::format("Recorded {} as {} in {}.\n{}{}{}", count_of(recorded.connections, "connection"),
                  count_of(recorded.script.probes.size(), "probe"), options.output, secrets_to_set(recorded),
                  secrets_with_fallbacks(recorded), outcome_of_replay(recorded, target));
  // Where we stand in for a server on stdio, our output is the server's.
  if (options.from.empty() && options.operands.empty() && !options.listen) {
    say(std::string_view{summary}.substr(0, summary.size() - 1));
  } else {
    print(printable('\n' + summary));
  }
  if (recorded.failure) std::rethrow_exception(recorded.failure);
  if (!recorded.setbacks.empty()) fail_with_setbacks(recorded, *target);
  return 0;
}

const RegisterCommand command{{
    .position = 90,
    .name = "record",
    .summary = "Turn the traffic of a real client into a script",
    .examples = "wireprobe record --target redis -o recorded.yaml -- redis-cli -p '$PORT' SET k v\n"
                "wireprobe record --target old -o suite.yaml -- pytest tests/\n"
                "wireprobe record --target old -o browser.yaml --listen 8000\n"
                "wireprobe record --from session.har -o session.yaml",
    .takes = "--target -o! CLIENT... --listen --from --script @servers --jobs --idle --force",
    .run = run,
}};

}  // namespace
}  // namespace wireprobe
