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

Framework choose_framework(const Options& options) {
  if (const auto framework = from_name<Framework>(options.to)) return *framework;
  if (!options.to.empty()) throw Error("--to is gtest or pytest, not " + options.to);
  const std::string extension = fs::path{options.output}.extension();
  if (extension == ".py") return Framework::pytest;
  if (extension == ".cpp" || extension == ".cc" || extension == ".cxx") return Framework::gtest;
  throw Error("say which framework the test is for, with --to gtest or --to pytest");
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

/// Within one repository the path is relative, so that the test works in every clone.
std::string folder_seen_from(const fs::path& test, const fs::path& folder) {
  const fs::path home = fs::weakly_canonical(fs::absolute(test)).parent_path();
  const fs::path target = fs::weakly_canonical(folder);
  for (fs::path root = home; root.has_relative_path(); root = root.parent_path()) {
    if (!fs::exists(root / ".git")) continue;
    return *target.lexically_relative(root).begin() == ".." ? target : target.lexically_relative(home);
  }
  return target;
}

Values secrets_of(const Script& script) {
  Values secrets = secret_values(script);
  for (const std::string& name : script.secrets) secrets.try_emplace(name);
  return secrets;
}

int run_promote(const Options& options) {
  const Framework framework = choose_framework(options);
  refuse_overwrite(options.output, options.force);
  const Script script = load_script(options);
  const Server like = server_to_be_like(options, script);
  const Report report = report_from_complete_captures(options, script);

  const Finding& finding = find_finding(report.comparison, options.operands.front());
  const PromotedTest test = promote(report, finding,
                                    {.framework = framework,
                                     .exact = options.exact,
                                     .like = like,
                                     .folder = folder_seen_from(options.output, like.folder),
                                     .startup = script.startup,
                                     .port = script.port,
                                     .secrets = secrets_of(script)});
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
                "wireprobe promote key-order --like go --exact -o key_order_test.cpp",
    .takes = "FINDING! --like --to -o! --exact --force --script @servers --captures --only --against",
    .run = run_promote,
}};

}  // namespace
}  // namespace wireprobe
