#include <fmt/format.h>

#include <filesystem>
#include <set>

#include "diff/entries.hpp"
#include "diff/lookup.hpp"
#include "probe/cli/command.hpp"
#include "probe/cli/console.hpp"
#include "probe/cli/project.hpp"
#include "probe/model/text.hpp"
#include "probe/script/accepted.hpp"
#include "probe/store/folder_lock.hpp"

namespace wireprobe {
namespace {

void check_usage(const Options& options) {
  if (options.all && !options.operands.empty()) throw Error("give either findings or --all, not both");
  if (options.all) return;
  if (options.operands.empty()) throw Error("name the findings to accept, or pass --all\nTry --help.");
  if (options.why.empty()) throw Error("--why is required: say why the difference is acceptable");
}

/// --all leaves what is accepted already as it is, with its reason.
std::vector<const Finding*> chosen_findings(const Options& options, const Comparison& comparison) {
  std::vector<const Finding*> chosen;
  for (const Finding& finding : comparison.findings) {
    if (options.all && !finding.accepted) chosen.push_back(&finding);
  }
  const FindingsById by_id{comparison};
  std::set<const Finding*> named;
  for (const std::string& prefix : options.operands) {
    const Finding& finding = by_id.find(prefix);
    if (named.insert(&finding).second) chosen.push_back(&finding);
  }
  return chosen;
}

int accept(const Options& options) {
  check_usage(options);
  const Script script = load_script(options);
  const std::string path = accepted_file(script);
  const FolderLock lock{std::filesystem::absolute(path).parent_path()};
  const Report report = report_from_complete_captures(options, script);
  const auto chosen = chosen_findings(options, report.comparison);
  if (chosen.empty()) {
    print("nothing to accept: the captures show no new finding\n");
    return 0;
  }
  const Mask secrets{{}, secret_values(script)};
  const AcceptRequest request{options.why.empty() ? "accepted with --all" : secrets.apply(options.why),
                              options.everywhere};
  save_accepted(path, entries_for(report.recording, compare_options(options, script), report.comparison,
                                  chosen, request));
  print(render_accepted(report, chosen, options.everywhere, terminal_style()));
  print(fmt::format("wrote {}\n", printable(path)));
  return 0;
}

const RegisterCommand registered{{
    .position = 40,
    .name = "accept",
    .summary = "Record known differences in accepted.yaml, so that only new ones fail a run",
    .examples = "wireprobe accept whitespace key-order --why 'our clients parse the JSON'\n"
                "wireprobe accept value-9afb8700 --everywhere --why 'each server names itself'\n"
                "wireprobe accept --all --why 'as it was before the rewrite'",
    .takes = "FINDING... --why --all --everywhere --script @servers --captures --only --against",
    .run = accept,
}};

}  // namespace
}  // namespace wireprobe
