#include "probe/flows/fuzz/trials/trial.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "diff/compare.hpp"
#include "probe/flows/fuzz/trials/controls.hpp"

namespace wireprobe {
namespace {

std::vector<Contrast> contrasts_of(const Occurrence& where) {
  // Two ways to write numbers, or to order keys, look another way with each value.
  const auto gist = [&](const Group& group) { return where.kind >= Kind::number ? "" : group.gist; };
  std::vector<Contrast> contrasts;
  for (const Group& one : where.groups) {
    for (const Group& other : where.groups) {
      if (&one == &other && where.groups.size() > 1) continue;
      const Bytes identity =
          fmt::format("{}\n{}\n{}\n{}", name_of(where.kind), where.topic, gist(one), gist(other));
      for (const std::size_t first : one.servers) {
        for (const std::size_t second : other.servers) {
          if (&one == &other ? first == second : first < second)
            contrasts.push_back({first, second, identity});
        }
      }
    }
  }
  std::ranges::sort(contrasts);
  return contrasts;
}

std::vector<Difference> between_servers(const Recording& recording) {
  std::vector<Difference> differences;
  Comparison comparison = compare({recording.servers, {recording.probes[0]}, {recording.captures[0]}});
  for (Finding& finding : comparison.findings) {
    if (!is_about_the_input(finding.kind)) continue;
    for (Occurrence& where : finding.occurrences) {
      if (where.is_consequence) continue;
      std::vector<Contrast> contrasts = contrasts_of(where);
      differences.push_back({finding.kind, finding.id, std::move(where), std::move(contrasts)});
    }
  }
  return differences;
}

void mark_incidental(const FuzzCase& input, std::vector<Difference>& differences) {
  // The step's own connection comes before the others, on which its effects show.
  const auto moment = [&](const Difference& difference) {
    return std::pair(difference.where.step,
                     difference.where.conn != input.probe.steps[difference.where.step].conn);
  };
  std::ranges::stable_sort(differences, {}, moment);
  const bool is_changed = !input.changes.empty() || !input.word.empty();
  const Difference* parting = nullptr;
  for (Difference& difference : differences) {
    if (needs_control(difference.kind) || difference.kind == Kind::crash) continue;
    difference.is_incidental = difference.where.step < input.first_change ||
                               (parting != nullptr && moment(*parting) < moment(difference));
    if (!difference.is_incidental && parting == nullptr && is_changed && difference.kind <= Kind::timing)
      parting = &difference;
  }
}

bool is_alike(const Answer& one, const Answer& other) {
  return one.refusal == other.refusal && (one.messages > 0) == (other.messages > 0) &&
         one.ended == other.ended;
}

}  // namespace

ServerSet Difference::needed_servers() const {
  ServerSet servers;
  for (const Group& group : std::span(where.groups).first(needs_control(kind) ? 1 : where.groups.size())) {
    servers.push_back(group.servers[0]);
  }
  std::ranges::sort(servers);
  return servers;
}

const Difference* Trial::find(const Difference& wanted, const ServerSet& servers) const {
  const auto pair_of = [](const Contrast& contrast) { return std::pair(contrast.first, contrast.second); };
  const auto is_wanted = [&](const Difference& found) {
    const auto holds = [&](const Contrast& contrast) {
      const bool takes_part = std::ranges::binary_search(servers, contrast.first) &&
                              std::ranges::binary_search(servers, contrast.second);
      return !takes_part || (std::ranges::binary_search(found.contrasts, pair_of(contrast), {}, pair_of) &&
                             is_alike(found.answers[contrast.first], wanted.answers[contrast.first]) &&
                             is_alike(found.answers[contrast.second], wanted.answers[contrast.second]));
    };
    return found.kind == wanted.kind && found.where.topic == wanted.where.topic &&
           std::ranges::all_of(wanted.contrasts, holds);
  };
  const auto found = std::ranges::find_if(differences, is_wanted);
  return found == differences.end() ? nullptr : &*found;
}

Trial judged(FuzzCase input, Recording recording) {
  Trial trial{std::move(input), std::move(recording)};
  const std::vector<Capture>& captures = trial.recording.captures[0];
  for (auto capture = captures.begin(); capture != captures.end(); ++capture) {
    const auto twin = std::find(captures.begin(), capture, *capture);
    trial.answers.push_back(twin != capture            ? trial.answers[twin - captures.begin()]
                            : capture->samples.empty() ? std::vector<Answer>()
                                                       : answers_of(trial.input.probe, capture->samples[0]));
  }
  // How servers differ on a cut write is how they differ on the whole one, or else a `split`.
  if (!cut_step(trial.input.probe)) trial.differences = between_servers(trial.recording);
  if (auto own = difference_from_controls(trial)) trial.differences.push_back(std::move(*own));
  mark_incidental(trial.input, trial.differences);
  for (Difference& difference : trial.differences) {
    for (const std::vector<Answer>& answers : trial.answers) {
      difference.answers.push_back(answers.empty() ? Answer() : answers[difference.where.step]);
    }
  }
  return trial;
}

}  // namespace wireprobe
