#include <fmt/format.h>

#include <algorithm>

#include "probe/cli/command.hpp"
#include "probe/cli/console.hpp"
#include "probe/cli/project.hpp"
#include "probe/model/text.hpp"
#include "probe/script/accepted.hpp"

namespace wireprobe {
namespace {

/// Under --only, what was accepted in the other probes stays accepted.
void keep_unseen_places(Acceptance& entry, const std::vector<Acceptance>& earlier,
                        const Recording& recording) {
  const auto old = std::ranges::find(earlier, entry.id, &Acceptance::id);
  if (old == earlier.end()) return;
  std::ranges::copy_if(old->places, std::back_inserter(entry.places), [&](const AcceptedPlace& place) {
    return std::ranges::count(recording.probes, place.probe, &Probe::name) == 0;
  });
}

int accept(const Options& options) {
  const Script script = load_script(options);
  const Report report = report_from_complete_captures(options, script);
  const std::string path = accepted_file(script);
  const std::vector<Acceptance> earlier = load_accepted(path);
  const Mask secrets{{}, secret_values(script)};

  std::vector<Acceptance> entries;
  std::string summary;
  for (const std::string& prefix : options.operands) {
    const Finding& finding = find_finding(report.comparison, prefix);
    Acceptance& entry =
        entries.emplace_back(acceptance_of(report.recording, finding, secrets.apply(options.why)));
    if (is_partial(options)) keep_unseen_places(entry, earlier, report.recording);
    summary += fmt::format(
        "accepted {} {}\n", entry.id,
        is_style(entry.kind) ? "wherever it shows" : "in " + count_of(entry.places.size(), "place"));
  }
  save_accepted(path, entries);
  print(fmt::format("{}wrote {}\n", summary, printable(path)));
  return 0;
}

const RegisterCommand registered{{
    .position = 40,
    .name = "accept",
    .summary = "Record known differences in accepted.yaml, so that only new ones fail a run",
    .examples = "wireprobe accept whitespace key-order --why 'our clients parse the JSON'",
    .takes = "FINDING...! --why! --script @servers --captures --only --against",
    .run = accept,
}};

}  // namespace
}  // namespace wireprobe
