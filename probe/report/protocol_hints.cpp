#include "probe/report/protocol_hints.hpp"

#include <fmt/format.h>

#include <set>

#include "probe/protocol/binary/well_known.hpp"
#include "probe/protocol/conversation.hpp"

namespace wireprobe {
namespace {

std::string_view unnamed_protocol_at(const Recording& recording, const Occurrence& place) {
  const Probe& probe = recording.probes[place.probe];
  if (!probe.settings.protocol.empty()) return {};
  ProbeDissector dissector(probe);
  for (const Capture& capture : recording.captures[place.probe]) {
    if (capture.samples.empty()) continue;
    for (const Dialogue& dialogue : dissector.dialogues(capture.samples[0])) {
      const std::string_view protocol =
          well_known_protocol(dialogue.sent, dialogue.turns[0].entry->bytes, dialogue.datagrams);
      if (dialogue.conn == place.conn && !protocol.empty()) return protocol;
    }
  }
  return {};
}

}  // namespace

std::vector<std::string> protocol_hints(const Report& report) {
  std::vector<std::string> hints;
  std::set<std::string_view> seen;
  for (const Finding& finding : report.comparison.findings) {
    const Occurrence& place = finding.occurrences.front();
    const std::string_view protocol = unnamed_protocol_at(report.recording, place);
    if (protocol.empty() || !seen.insert(protocol).second) continue;
    hints.push_back(fmt::format(
        "Add `protocol: {1}` to the script, to have the fields named: {0} starts like that protocol.",
        report.recording.probes[place.probe].name, protocol));
  }
  return hints;
}

}  // namespace wireprobe
