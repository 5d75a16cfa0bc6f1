#include "probe/flows/record/rehearsal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "diff/compare.hpp"
#include "probe/model/text.hpp"

namespace wireprobe {
namespace {

RecordedProbe probe_of(std::span<const Session> sessions, Span range, const Settings& settings) {
  RecordedProbe recorded{range, to_probe(sessions.subspan(range.begin, range.size()), settings)};
  const std::string& topic = sessions[range.begin].topic;
  const std::size_t digits = std::max<std::size_t>(2, std::to_string(sessions.size()).size());
  recorded.probe.name = fmt::format("{:0{}}-{}", range.begin + 1, digits, topic.empty() ? "session" : topic);
  return recorded;
}

std::string describe(const Finding& finding) {
  std::string text{name_of(finding.kind)};
  if (!finding.subject.empty()) text += " of " + escape(finding.subject.substr(0, 60));
  return text;
}

class Rehearsal {
 public:
  Rehearsal(Engine& engine, const Server& target, std::span<const Session> sessions, const Widths& widths)
      : engine_(engine), target_(target), sessions_(sessions), widths_(widths) {}

  void replay(std::vector<RecordedProbe>& recorded) {
    std::vector<Probe> probes;
    probes.reserve(recorded.size());
    for (const RecordedProbe& each : recorded) probes.push_back(each.probe);
    const Recording replayed = engine_.capture({&target_, 1}, probes, {}).recording;
    if (!replayed.trouble.empty()) throw Error(target_.name + ": " + replayed.trouble.front().message);
    for (std::size_t index = 0; index < recorded.size(); ++index)
      judge(recorded[index], replayed.captures[index][0].samples.front());
  }

  /// Tries each probe that strays together with the `reach` probes before it, and keeps the joins that help.
  void join(std::vector<RecordedProbe>& probes, std::size_t reach) {
    std::vector<Span> runs;
    for (std::size_t index = 1; index < probes.size(); ++index) {
      if (probes[index].strays == 0) continue;
      const std::size_t first = index - std::min(index, reach);
      if (runs.empty() || runs.back().end <= first) runs.push_back({first, index});
      runs.back().end = index + 1;
    }
    std::vector<RecordedProbe> joined;
    joined.reserve(runs.size());
    for (const Span run : runs) {
      joined.push_back(probe_of(sessions_,
                                {probes[run.begin].sessions.begin, probes[run.end - 1].sessions.end},
                                probes[0].probe.settings));
    }
    if (!joined.empty()) replay(joined);
    for (std::size_t index = runs.size(); index-- > 0;) {
      const auto parts = std::span{probes}.subspan(runs[index].begin, runs[index].size());
      std::size_t strays = 0;
      for (const RecordedProbe& part : parts) strays += part.strays;
      if (joined[index].strays >= strays) continue;
      parts.front() = std::move(joined[index]);
      probes.erase(probes.begin() + runs[index].begin + 1, probes.begin() + runs[index].end);
    }
  }

 private:
  /// Compares each connection's replies as a whole: which step they fell into is a matter of timing.
  void judge(RecordedProbe& recorded, const Transcript& replayed) const {
    std::map<std::string, Bytes> replies;
    for (const Entry& entry : replayed.entries) replies[entry.conn] += entry.bytes;
    const auto sessions = sessions_.subspan(recorded.sessions.begin, recorded.sessions.size());
    std::size_t count = 0;
    for (const Session& session : sessions) count += session.exchanges.size();

    std::size_t index = 0;
    for (const Session& session : sessions) {
      std::string difference;
      for (const Session::Exchange& exchange : session.exchanges) {
        const Bytes& again = replies[connection_name(index++, count)];
        if (difference.empty() && again != exchange.replies) {
          difference = explain(
              exchange, {.entries = {{.conn = Step{}.conn, .bytes = again}}, .widths = replayed.widths},
              recorded.probe.settings);
        }
      }
      if (!difference.empty() && recorded.strays++ == 0) recorded.difference = difference;
    }
  }

  /// The gravest difference that the script's `ignore` leaves. HTTP's Date would make every probe stray.
  std::string explain(const Session::Exchange& exchange, Transcript again, Settings settings) const {
    settings.ignore.push_back({.bytes = R"((?im)^date:([^\r\n]*GMT))"});
    Transcript first{.entries = {{.conn = Step{}.conn, .bytes = exchange.replies}}, .widths = widths_};
    const Step step{.parts = {{.bytes = exchange.requests}}};
    const Comparison comparison =
        compare({.servers = {"recorded", "replayed"},
                 .probes = {{.settings = std::move(settings), .steps = {step}}},
                 .captures = {{{.samples = {std::move(first)}}, {.samples = {std::move(again)}}}}});
    return comparison.findings.empty() ? "" : describe(comparison.findings.front());
  }

  Engine& engine_;
  const Server& target_;
  std::span<const Session> sessions_;
  const Widths& widths_;
};

}  // namespace

std::vector<RecordedProbe> probes_of(std::span<const Session> sessions, const Settings& settings) {
  std::vector<RecordedProbe> probes;
  probes.reserve(sessions.size());
  for (std::size_t index = 0; index < sessions.size(); ++index)
    probes.push_back(probe_of(sessions, {index, index + 1}, settings));
  return probes;
}

void rehearse(Engine& engine, const Server& target, std::span<const Session> sessions, const Widths& widths,
              std::vector<RecordedProbe>& probes) {
  Rehearsal rehearsal{engine, target, sessions, widths};
  rehearsal.replay(probes);
  // A server that is running already never starts afresh, and should not be told everything again.
  if (target.address) return;
  rehearsal.join(probes, 1);
  rehearsal.join(probes, probes.size());
}

}  // namespace wireprobe
