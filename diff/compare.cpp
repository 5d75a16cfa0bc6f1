#include "diff/compare.hpp"

#include "diff/accepting.hpp"
#include "diff/classify/probe_walk.hpp"
#include "diff/lookup.hpp"
#include "diff/merge.hpp"
#include "diff/unsteady.hpp"
#include "probe/model/parallel.hpp"

namespace wireprobe {
namespace {

std::vector<Rivals> rivals_of(const std::vector<std::string>& servers, bool against_stored) {
  if (!against_stored) return {indexes_below(servers.size())};
  return split_by(indexes_below(servers.size()), [&](std::size_t server) {
    return is_stored(servers[server]) ? servers[server] : servers[server] + std::string(stored_suffix);
  });
}

bool was_confirmed(const Recording& recording, const Occurrence& place) {
  const auto was_restarted = [&](std::size_t server) {
    const auto& samples = recording.captures[place.probe][server].samples;
    return is_stored(recording.servers[server]) || (samples.size() > 1 && !samples.back().reused);
  };
  return !place.lapsed && std::ranges::all_of(place.groups, [&](const Group& group) {
    return std::ranges::all_of(group.servers, was_restarted);
  });
}

Observations observe_all(const Recording& recording, const std::vector<Rivals>& rivals,
                         const IgnoredBytes& ignored, Comparison& comparison) {
  constexpr std::size_t probes_for_a_thread = 500;
  std::vector<Observations> by_probe(recording.probes.size());
  const std::size_t workers = by_probe.size() < 2 * probes_for_a_thread
                                  ? 1
                                  : std::min(usable_cores(), by_probe.size() / probes_for_a_thread);
  for_each_parallel(by_probe.size(), workers, [&](std::size_t probe, std::size_t /*worker*/) {
    by_probe[probe] = observe_probe(recording, probe, rivals, ignored);
  });
  Observations all;
  for (std::size_t probe = 0; probe < by_probe.size(); ++probe) {
    for (const IgnoreRule& rule : recording.probes[probe].settings.ignore)
      all.set_aside.try_emplace(describe(rule));
    for (const auto& [cause, count] : by_probe[probe].set_aside) all.set_aside[cause] += count;
    if (by_probe[probe].is_doubtful) comparison.doubtful.push_back(probe);
    for (const Observations::Noise& noise : by_probe[probe].noise) ++comparison.noisy_topics[noise.topic];
    for (const Observation& seen : by_probe[probe].differences) {
      if (seen.kind == Kind::unstable) comparison.noisy_topics.try_emplace(seen.topic);
    }
    std::ranges::move(by_probe[probe].differences, std::back_inserter(all.differences));
    by_probe[probe] = {};
  }
  return all;
}

/// What showed on reused servers and nowhere on fresh ones becomes unstable. Returns whether anything did.
bool relabel_lapsed(const Recording& recording, const std::vector<Cluster>& clusters, Observations& seen) {
  std::vector<bool> is_ignored(seen.differences.size());
  bool any = false;
  for (const Cluster& cluster : clusters) {
    const auto is_lapsed = [&](std::size_t member) { return seen.differences[member].occurrence.lapsed; };
    // A death is real, whatever state it took.
    if (seen.differences[cluster.members[0]].kind == Kind::crash ||
        !std::ranges::all_of(cluster.members, is_lapsed))
      continue;
    for (const std::size_t member : cluster.members) {
      Observation& observation = seen.differences[member];
      observation.topic =
          "did not recur: " + std::string(name_of(observation.kind)) + " " + observation.topic;
      observation.kind = Kind::unstable;
      is_ignored[member] = ignores(recording.probes[observation.occurrence.probe].settings, Kind::unstable);
      if (is_ignored[member]) ++seen.set_aside[describe({.kind = Kind::unstable})];
      any = true;
    }
  }
  std::erase_if(seen.differences,
                [&](const Observation& one) { return is_ignored[&one - seen.differences.data()]; });
  return any;
}

Finding finding_of(const Recording& recording, Cluster& cluster, std::vector<Observation>& observations) {
  const Observation& first = observations[cluster.members[0]];
  Finding finding{.id = std::move(cluster.id), .kind = first.kind, .groups = std::move(cluster.groups)};
  if (finding.kind == Kind::unstable) {
    Advice advice = first.advice.value_or(Advice{});
    for (const std::size_t member : cluster.members)
      advice.add(observations[member].advice.value_or(Advice{}));
    finding.advice = advice.here;
  }
  finding.occurrences.reserve(cluster.members.size());
  for (const std::size_t member : cluster.members) {
    Occurrence& occurrence = finding.occurrences.emplace_back(std::move(observations[member].occurrence));
    occurrence.confirmed = was_confirmed(recording, occurrence);
    finding.confirmed = finding.confirmed || occurrence.confirmed;
  }
  return finding;
}

/// The one to show is new, has recurred, and has the most servers and groups.
void put_best_first(Finding& finding) {
  const auto best = std::ranges::min_element(finding.occurrences, {}, [](const Occurrence& place) {
    std::ptrdiff_t servers = 0;
    for (const Group& group : place.groups) servers += std::ssize(group.servers);
    return std::tuple{place.accepted, place.is_consequence,     place.lapsed, !place.confirmed,
                      -servers,       -std::ssize(place.groups)};
  });
  std::rotate(finding.occurrences.begin(), best, best + 1);
  finding.subject = std::ranges::find(finding.occurrences, false, &Occurrence::is_consequence)->subject;
}

}  // namespace

Comparison compare(const Recording& recording, const CompareOptions& options) {
  const IgnoredBytes ignored(recording.probes);
  const auto rivals = rivals_of(recording.servers, options.against_stored);
  Comparison comparison;
  Observations seen = observe_all(recording, rivals, ignored, comparison);
  auto clusters = merge(seen.differences, recording);
  if (relabel_lapsed(recording, clusters, seen)) clusters = merge(seen.differences, recording);
  std::ranges::sort(clusters, {}, [&](const Cluster& cluster) {
    return std::pair{seen.differences[cluster.members[0]].kind, cluster.members[0]};
  });

  for (Cluster& cluster : clusters)
    comparison.findings.push_back(finding_of(recording, cluster, seen.differences));
  for (const auto& [cause, count] : seen.set_aside) comparison.set_aside.push_back({cause, count});
  if (!options.accepted.empty()) apply_acceptances(recording, options, ignored, comparison);
  std::ranges::for_each(comparison.findings, put_best_first);
  return comparison;
}

std::vector<Span> unsteady_spans(const Recording& recording, std::size_t probe, std::size_t server,
                                 std::size_t entry) {
  const Entry& first = recording.captures[probe][server].samples.front().entries[entry];
  const IgnoredBytes ignored({&recording.probes[probe], 1});
  return UnsteadyParts(recording, ignored).in(probe, server, 0, first.step, first.conn).spans;
}

const Finding& find_finding(const Comparison& comparison, std::string_view prefix) {
  return FindingsById{comparison}.find(prefix);
}

}  // namespace wireprobe
