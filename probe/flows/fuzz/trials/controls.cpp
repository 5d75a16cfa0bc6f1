#include "probe/flows/fuzz/trials/controls.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "diff/compare.hpp"
#include "probe/flows/fuzz/cases/request.hpp"

namespace wireprobe {
namespace {

/// The findings between a server's answers to the case and to a control, the gravest first.
std::vector<Finding> against_control(const Recording& recording, std::size_t server, std::size_t control) {
  std::vector<Capture> pair =
      as_two_servers(recording.captures[0][server], recording.captures[control][server]);
  if (pair[0] == pair[1]) return {};
  std::vector<Finding> findings =
      compare({{"case", "control"}, {recording.probes[0]}, {std::move(pair)}}).findings;
  std::erase_if(findings, [](const Finding& finding) {
    return !is_about_the_input(finding.kind) || finding.groups.size() < 2;
  });
  return findings;
}

constexpr std::array<std::string_view, 4> cut_places{"cut in an empty line", "cut between CR and LF",
                                                     "cut inside a character", "cut in mid-message"};

std::string_view cut_place(const Probe& probe) {
  const std::size_t step = *cut_step(probe);
  const Bytes bytes = request_of(probe, step);
  const std::vector<std::size_t>& cuts = probe.steps[step].split;
  if (cuts.size() != 1 || cuts[0] >= bytes.size()) return cut_places.back();
  const std::size_t at = cuts[0];
  if (bytes[at - 1] == '\r' && bytes[at] == '\n') return cut_places[at == 1 || bytes[at - 2] == '\n' ? 0 : 1];
  return cut_places[(bytes[at] & 0xc0) == 0x80 ? 2 : 3];
}

std::vector<Finding> effects_of_cut(const Trial& trial, std::size_t server) {
  std::vector<Finding> effects = against_control(trial.recording, server, 1);
  std::erase_if(effects,
                [&](const Finding& one) { return one.occurrences[0].step < *cut_step(trial.input.probe); });
  return effects;
}

/// What the real key changes on this server, if the lookalike changes nothing and draws no complaint.
std::vector<Finding> effects_of_key(const Trial& trial, std::size_t server) {
  const Recording& recording = trial.recording;
  std::vector<Finding> effects = against_control(recording, server, 1);
  if (effects.empty()) return {};
  const std::vector<Step>& steps = trial.input.probe.steps;
  const std::vector<Answer> usual = answers_of(recording.probes[1], recording.captures[1][server].samples[0]);
  std::size_t step = std::ranges::mismatch(steps, recording.probes[1].steps).in1 - steps.begin();
  // A line that lacks its end is answered in the step that completes it, as by a half-close.
  const bool is_whole = request_of(trial.input.probe, step).ends_with('\n');
  while (!is_whole && usual[step].messages == 0 && step + 1 < steps.size()) ++step;
  if (trial.answers[server][step].complains(usual[step])) return {};
  for (const Finding& stray : against_control(recording, server, 2)) {
    const bool may_be_noise = recording.captures[0][server].samples.size() == 1 && stray.kind == Kind::value;
    if (!may_be_noise) return {};
    std::erase_if(effects, [&](const Finding& effect) {
      return effect.kind == stray.kind && effect.subject == stray.subject;
    });
  }
  return effects;
}

void add_culprit(Difference& difference, std::size_t server, const Occurrence& effect) {
  const Bytes& subject = difference.where.subject;
  const auto own =
      std::ranges::find_if(effect.groups, [](const Group& group) { return group.servers[0] == 0; });
  Group& culprits = difference.where.groups[0];
  culprits.servers.push_back(server);
  culprits.marks.push_back(own == effect.groups.end() || own->marks.empty() ? std::vector<Span>()
                                                                            : own->marks[0]);
  if (difference.kind == Kind::ignored_key)
    return difference.contrasts.push_back({server, server, "ignores " + subject});
  for (const std::string_view place : cut_places) {
    // A server that any cut upsets is upset by the special ones too.
    if (subject == place || subject == cut_places.back())
      difference.contrasts.push_back({server, server, Bytes(place)});
  }
}

}  // namespace

std::optional<Difference> difference_from_controls(const Trial& trial) {
  const Recording& recording = trial.recording;
  const Probe& probe = trial.input.probe;
  const bool is_cut = cut_step(probe).has_value();
  Difference difference{is_cut ? Kind::split : Kind::ignored_key};
  if (recording.probes.size() == 1 ||
      std::ranges::count(probe.settings.ignore, difference.kind, &IgnoreRule::kind) > 0) {
    return std::nullopt;
  }
  Occurrence& where = difference.where;
  where.kind = difference.kind;
  where.subject = is_cut ? Bytes(cut_place(probe)) : trial.input.swap->real;
  where.groups = {{.label = is_cut ? "answers the cut write differently" : "skips the lookalike key"},
                  {.label = is_cut ? "answers alike either way" : "notices the lookalike key"}};
  for (std::size_t server = 0; server < recording.servers.size(); ++server) {
    if (std::ranges::any_of(recording.captures, [&](const auto& row) { return row[server].samples.empty(); }))
      continue;
    const std::vector<Finding> effects =
        is_cut ? effects_of_cut(trial, server) : effects_of_key(trial, server);
    const Occurrence* effect = effects.empty() ? nullptr : effects[0].occurrences.data();
    if (effect != nullptr && difference.contrasts.empty()) {
      where.step = effect->step;
      where.conn = effect->conn;
      // So that a field that is noise does not discredit all cuts.
      where.topic = effect->kind >= Kind::value ? effect->topic : "";
    }
    if (effect != nullptr && effect->step == where.step && effect->conn == where.conn) {
      add_culprit(difference, server, *effect);
    } else {
      where.groups[1].servers.push_back(server);
      where.groups[1].marks.emplace_back();
    }
  }
  if (difference.contrasts.empty()) return std::nullopt;
  if (where.groups[1].servers.empty()) where.groups.pop_back();
  std::ranges::sort(difference.contrasts);
  Bytes culprits;
  for (const std::size_t server : where.groups[0].servers)
    culprits.append(culprits.empty() ? "" : ", ").append(recording.servers[server]);
  difference.id = fmt::format("{}-{}", name_of(difference.kind),
                              stable_hash(where.subject + '\n' + culprits).substr(0, 8));
  return difference;
}

std::vector<Capture> as_two_servers(Capture of_case, Capture of_control) {
  std::vector<Capture> pair{std::move(of_case), std::move(of_control)};
  for (Capture& capture : pair) {
    for (Transcript& sample : capture.samples) {
      for (Entry& entry : sample.entries) {
        if (entry.end == Ending::reset || entry.end == Ending::truncated) entry.end = Ending::fin;
        entry.unsent = 0;
      }
    }
  }
  return pair;
}

}  // namespace wireprobe
