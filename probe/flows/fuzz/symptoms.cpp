#include "probe/flows/fuzz/symptoms.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "diff/compare.hpp"
#include "probe/flows/fuzz/outcome.hpp"
#include "probe/model/ascii.hpp"

namespace wireprobe {
namespace {

bool took_part(const Recording& evidence, std::size_t server) {
  return std::none_of(evidence.captures.begin(), evidence.captures.end(),
                      [&](const auto& captures) { return captures[server].samples.empty(); });
}

bool is_ignored(const Probe& probe, Kind kind) {
  return std::any_of(probe.settings.ignore.begin(), probe.settings.ignore.end(),
                     [&](const IgnoreRule& rule) { return rule.kind == kind; });
}

const Finding& earliest(const std::vector<Finding>& findings) {
  return *std::min_element(findings.begin(), findings.end(), [](const Finding& left, const Finding& right) {
    return left.occurrences[0].step < right.occurrences[0].step;
  });
}

/// Puts a server that differs from itself into the symptom, if it does so where the first one did.
bool add_culprit(Symptom& symptom, std::size_t server, const Finding& finding) {
  const Occurrence& at = finding.occurrences[0];
  if (symptom.where.groups.empty()) symptom.where = {.step = at.step, .conn = at.conn, .groups = {Group{}}};
  if (at.step != symptom.where.step || at.conn != symptom.where.conn) return false;
  Group& culprits = symptom.where.groups[0];
  culprits.servers.push_back(server);
  const auto own = std::find_if(at.groups.begin(), at.groups.end(),
                                [](const Group& group) { return group.servers[0] == 0; });
  culprits.marks.push_back(own == at.groups.end() || own->marks.empty() ? std::vector<Span>()
                                                                        : own->marks[0]);
  return true;
}

std::vector<Symptom> finish(Symptom symptom, const Recording& evidence, Bytes culprits, Bytes others) {
  if (symptom.where.groups.empty() || is_ignored(evidence.probes[0], symptom.kind)) return {};
  symptom.where.groups[0].label = std::move(culprits);
  const std::vector<std::size_t> named = symptom.where.groups[0].servers;
  Group rest{.label = std::move(others)};
  for (std::size_t server = 0; server < evidence.servers.size(); ++server) {
    if (took_part(evidence, server) && !std::binary_search(named.begin(), named.end(), server)) {
      rest.servers.push_back(server);
    }
  }
  rest.marks.resize(rest.servers.size());
  if (!rest.servers.empty()) symptom.where.groups.push_back(std::move(rest));
  return {std::move(symptom)};
}

constexpr std::array<std::string_view, 4> cut_places{"cut in an empty line", "cut between CR and LF",
                                                     "cut inside a character", "cut in mid-message"};

std::string_view cut_place(const Probe& probe) {
  const std::size_t step = *cut_step(probe);
  const Bytes message = message_of(probe, step);
  const std::vector<std::size_t>& cuts = probe.steps[step].split;
  if (cuts.size() != 1 || cuts[0] >= message.size()) return cut_places.back();
  const std::size_t at = cuts[0];
  if (message[at - 1] == '\r' && message[at] == '\n')
    return cut_places[at == 1 || message[at - 2] == '\n' ? 0 : 1];
  return cut_places[(message[at] & 0xc0) == 0x80 ? 2 : 3];
}

std::vector<Symptom> split_symptoms(const Recording& evidence) {
  const Probe& probe = evidence.probes[0];
  Symptom symptom{Kind::split, Bytes(cut_place(probe))};
  for (std::size_t server = 0; server < evidence.servers.size(); ++server) {
    if (!took_part(evidence, server)) continue;
    std::vector<Finding> found =
        differences(probe, evidence.captures[0][server], evidence.captures[1][server]);
    std::erase_if(found, [&](const Finding& one) { return one.occurrences[0].step < *cut_step(probe); });
    if (found.empty() || !add_culprit(symptom, server, earliest(found))) continue;
    const std::string_view how = name_of(earliest(found).kind);
    for (const std::string_view place : cut_places) {
      // A server that any cut upsets is upset by the special ones too.
      if (place == symptom.subject || symptom.subject == cut_places.back()) {
        add_trait(symptom.signature, Kind::split, server, fmt::format("{} {}", place, how));
      }
    }
  }
  return finish(std::move(symptom), evidence, "answers otherwise than uncut", "answers as uncut");
}

/// A line that lacks its end is answered in the step that completes it, as by a half-close.
std::size_t answering_step(const Probe& probe, const Transcript& usual, std::size_t step) {
  if (message_of(probe, step).ends_with('\n')) return step;
  const auto answer = std::ranges::find_if(usual.entries, [&](const Entry& entry) {
    return entry.step >= step && entry.conn == probe.steps[step].conn && !entry.bytes.empty();
  });
  return answer == usual.entries.end() ? step : answer->step;
}

/// What the real key changes on this server, if the lookalike changes nothing and draws no complaint.
std::vector<Finding> lost_effects(const Recording& evidence, std::size_t server) {
  const Probe& probe = evidence.probes[0];
  const Capture& lookalike = evidence.captures[0][server];
  const Capture& real = evidence.captures[1][server];
  const Capture& absent = evidence.captures[2][server];
  if (lookalike.samples[0].entries == real.samples[0].entries) return {};
  const std::size_t step =
      std::mismatch(probe.steps.begin(), probe.steps.end(), evidence.probes[1].steps.begin()).first -
      probe.steps.begin();
  const Transcript& usual = real.samples[0];
  if (complains(probe, lookalike.samples[0], usual, answering_step(probe, usual, step))) return {};
  const std::vector<Finding> stray = differences(probe, lookalike, absent);
  const bool may_be_noise = lookalike.samples.size() == 1;
  if (std::any_of(stray.begin(), stray.end(),
                  [&](const Finding& one) { return !may_be_noise || one.kind != Kind::value; })) {
    return {};
  }
  std::vector<Finding> effects = differences(probe, lookalike, real);
  std::erase_if(effects, [&](const Finding& effect) {
    return std::any_of(stray.begin(), stray.end(), [&](const Finding& one) {
      return one.kind == effect.kind && one.subject == effect.subject;
    });
  });
  return effects;
}

std::vector<Symptom> key_symptoms(const KeySwap& swap, const Recording& evidence) {
  Symptom symptom{Kind::ignored_key, swap.real};
  for (std::size_t server = 0; server < evidence.servers.size(); ++server) {
    if (!took_part(evidence, server)) continue;
    const std::vector<Finding> effects = lost_effects(evidence, server);
    if (!effects.empty() && add_culprit(symptom, server, earliest(effects))) {
      add_trait(symptom.signature, Kind::ignored_key, server, swap.real);
    }
  }
  return finish(std::move(symptom), evidence, "acts as if the key were absent", "does not");
}

std::vector<Symptom> server_symptoms(const Recording& evidence) {
  const Probe& probe = evidence.probes[0];
  std::vector<Symptom> symptoms;
  for (Finding& finding : compare({evidence.servers, {probe}, {evidence.captures[0]}}).findings) {
    if (finding.kind == Kind::expectation) continue;
    for (Occurrence& at : finding.occurrences) {
      Signature signature = signature_of(finding.kind, at.subject, at.groups);
      symptoms.push_back({finding.kind, at.subject, std::move(at), std::move(signature)});
    }
  }
  return symptoms;
}

/// The step's own connection comes before the others, on which its effects show.
std::size_t moment(const Probe& probe, const Symptom& symptom) {
  return 2 * symptom.where.step + (symptom.where.conn == probe.steps[symptom.where.step].conn ? 0 : 1);
}

}  // namespace

std::vector<Symptom> symptoms_of(const FuzzCase& input, const Recording& evidence) {
  if (cut_step(input.probe)) return split_symptoms(evidence);
  std::vector<Symptom> symptoms = server_symptoms(evidence);
  if (evidence.probes.size() == 3) {
    for (Symptom& symptom : key_symptoms(*input.swap, evidence)) symptoms.push_back(std::move(symptom));
  }
  std::stable_sort(symptoms.begin(), symptoms.end(), [&](const Symptom& left, const Symptom& right) {
    return moment(input.probe, left) < moment(input.probe, right);
  });
  return symptoms;
}

std::vector<Symptom> first_causes(const FuzzCase& input, std::vector<Symptom> symptoms) {
  std::optional<std::size_t> parted_at;
  std::erase_if(symptoms, [&](const Symptom& symptom) {
    if (symptom.kind == Kind::split || symptom.kind == Kind::ignored_key) return false;
    if (symptom.where.step < input.first_change) return true;
    const std::size_t now = moment(input.probe, symptom);
    if (parted_at && *parted_at < now) return symptom.kind != Kind::crash;
    if (symptom.kind <= Kind::disconnect && input.changes > 0) parted_at = now;
    return false;
  });
  return symptoms;
}

std::vector<Finding> differences(const Probe& probe, Capture first, Capture second) {
  for (Capture* capture : {&first, &second}) {
    for (Transcript& sample : capture->samples) {
      for (Entry& entry : sample.entries) {
        if (entry.end == Ending::reset || entry.end == Ending::truncated) entry.end = Ending::fin;
        entry.unsent = 0;
      }
    }
  }
  if (first.samples[0].entries == second.samples[0].entries) return {};
  std::vector<Finding> findings =
      compare({{"first", "second"}, {probe}, {{std::move(first), std::move(second)}}}).findings;
  std::erase_if(findings, [](const Finding& finding) {
    return finding.kind == Kind::unstable || finding.kind == Kind::expectation || finding.groups.size() < 2;
  });
  return findings;
}

}  // namespace wireprobe
