#include "probe/promote/promote.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "probe/cli/command.hpp"
#include "probe/cli/console.hpp"
#include "probe/cli/project.hpp"
#include "probe/report/view/wording.hpp"
#include "probe/store/files.hpp"

namespace wireprobe {
namespace {

namespace fs = std::filesystem;

const Language* choose_language(const Options& options) {
  std::vector<std::string> known;
  for (const Language* language : languages()) {
    const bool fits_file =
        std::ranges::count(language->extensions(), fs::path{options.output}.extension().string()) > 0;
    if (options.to.empty() ? fits_file : options.to == language->name()) return language;
    known.emplace_back(language->name());
  }
  if (!options.to.empty()) throw Error(fmt::format("--to is one of {}, not {}", listing(known), options.to));
  throw Error(fmt::format("the file's name does not say which language it is in; give --to, with one of {}",
                          listing(known)));
}

/// Stored captures stand for the server that made them. A server that only the captures name has no command.
Server server_to_be_like(const Options& options, const Script& script) {
  const std::string& name = options.like.empty() ? script.reference : options.like;
  if (name.empty())
    throw Error("say whose behaviour is right, with --like SERVER or with `reference` in the script");
  const auto found = std::ranges::find_if(script.servers, [&](const Server& server) {
    return server.name == name || server.name + "@stored" == name;
  });
  Server server = found != script.servers.end() ? *found : Server{};
  server.name = name;
  if (server.folder.empty()) server.folder = script.folder;
  return server;
}

Values secrets_of(const Script& script) {
  Values secrets = secret_values(script);
  for (const std::string& name : script.secrets) secrets.try_emplace(name);
  return secrets;
}

int run_promote(const Options& options) {
  const Language* language = choose_language(options);
  refuse_overwrite(options.output, options.force);
  const Script script = load_script(options);
  const Server like = server_to_be_like(options, script);
  const Report report = report_from_complete_captures(options, script);

  const Finding& finding = find_finding(report.comparison, options.operands.front());
  const PromotedTest test = promote(report, finding,
                                    {.language = language,
                                     .output = options.output,
                                     .exact = options.exact,
                                     .like = like,
                                     .startup = script.startup,
                                     .port = script.port,
                                     .secrets = secrets_of(script),
                                     .fallbacks = script.fallbacks});
  write_file(options.output, test.text);

  std::string summary = fmt::format("wrote {}\n  expects    {}\n  passes on  {}", options.output,
                                    join(test.asserts, "\n             "), listing(test.passes));
  summary += test.fails.empty()
                 ? "\n  No server does otherwise, so this test pins the very behaviour that was reported."
                 : "\n  fails on   " + listing(test.fails);
  if (like.run.empty() && !like.address)
    summary += "\n  The script has no command for " + like.name + ", so the test needs SERVER_COMMAND.";
  if (!finding.confirmed)
    summary += "\n  The finding was not confirmed, so a clock or a random id may be taken for steady.";
  say(summary);
  return 0;
}

const RegisterCommand registration{{
    .position = 50,
    .name = "promote",
    .summary = "Turn a finding into a unit test",
    .examples = "wireprobe promote disconnect-4be1 --like python --to pytest -o test_empty_line.py\n"
                "wireprobe promote key-order --like go --exact -o key_order_test.go",
    .takes = "FINDING! --like --to -o! --exact --force --script @servers --captures --only --against",
    .run = run_promote,
}};

}  // namespace
}  // namespace wireprobe
