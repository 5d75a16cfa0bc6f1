#include "diff/merge.hpp"

#include "diff/causes.hpp"
#include "diff/classify/partition.hpp"

namespace wireprobe {
namespace {

/// Observations with the very same positions, and then those that fit in with them.
struct Pattern {
  Bytes heading;  ///< The kind and the topic.
  std::vector<Position> positions;
  std::vector<std::size_t> members;
};

void append_field(Bytes& text, std::string_view field) {
  text.append(std::to_string(field.size())).append(":").append(field);
}

/// A gist leaves out words that the request has too, which may be chance. So all places with one wording
/// take the fullest gist that any of them made.
void unify_gists(std::vector<Observation>& observations) {
  std::map<std::pair<Kind, std::string_view>, Bytes> fullest;
  for (const bool is_known : {false, true}) {
    for (Observation& observation : observations) {
      for (Position& position : observation.positions) {
        if (position.wording.empty()) continue;
        Bytes& gist = fullest[{observation.kind, position.wording}];
        if (is_known) position.variant = gist;
        if (std::pair{position.variant.size(), position.variant} > std::pair{gist.size(), gist})
          gist = position.variant;
      }
    }
  }
}

void copy_signature_to_occurrence(Observation& observation) {
  observation.occurrence.kind = observation.kind;
  observation.occurrence.topic = observation.topic;
  for (Group& group : observation.occurrence.groups) {
    if (group.servers.empty()) continue;
    const auto position = std::ranges::find(observation.positions, group.servers.front(), &Position::server);
    if (position != observation.positions.end()) group.gist = position->variant;
  }
}

/// The widest first, so that the others can join them.
std::vector<Pattern> patterns_of(const std::vector<Observation>& observations) {
  std::map<std::pair<std::ptrdiff_t, Bytes>, Pattern> patterns;
  for (std::size_t index = 0; index < observations.size(); ++index) {
    const Observation& observation = observations[index];
    if (observation.occurrence.is_consequence) continue;
    Bytes heading(name_of(observation.kind));
    append_field(heading, observation.topic);
    const auto positions = std::span(observation.positions)
                               .first(observation.one_for_the_run ? 0 : observation.positions.size());
    Bytes key = heading;
    for (const auto& [server, group, variant, wording] : positions) {
      append_field(key.append(std::to_string(server)).append(" ").append(std::to_string(group)).append(" "),
                   variant);
    }
    Pattern& pattern = patterns[{-std::ssize(positions), std::move(key)}];
    if (pattern.members.empty()) pattern = {std::move(heading), {positions.begin(), positions.end()}};
    pattern.members.push_back(index);
  }
  std::vector<Pattern> sorted;
  sorted.reserve(patterns.size());
  for (auto& [key, pattern] : patterns) sorted.push_back(std::move(pattern));
  return sorted;
}

/// Takes `narrow` in if each of its groups shares a server with a group of its own in `wide`, and the servers
/// that they share did the same in both.
bool absorb(Pattern& wide, const Pattern& narrow) {
  std::map<int, int> wide_group;
  std::map<int, int> narrow_group;
  std::vector<Position> added;
  for (const Position& position : narrow.positions) {
    const auto known = std::ranges::lower_bound(wide.positions, position.server, {}, &Position::server);
    if (known == wide.positions.end() || known->server != position.server) {
      added.push_back(position);
    } else if (known->variant != position.variant ||
               wide_group.try_emplace(position.group, known->group).first->second != known->group ||
               narrow_group.try_emplace(known->group, position.group).first->second != position.group) {
      return false;
    }
  }
  for (Position& position : added) {
    if (!wide_group.contains(position.group)) return false;
    position.group = wide_group[position.group];
  }
  std::ranges::move(added, std::back_inserter(wide.positions));
  std::ranges::sort(wide.positions, {}, &Position::server);
  std::ranges::copy(narrow.members, std::back_inserter(wide.members));
  return true;
}

std::vector<Pattern> absorb_narrower(std::vector<Pattern> patterns) {
  std::vector<Pattern> kept;
  std::map<std::tuple<Bytes, std::size_t, Bytes>, std::vector<std::size_t>> by_position;
  for (Pattern& pattern : patterns) {
    // Each group must be found in a candidate, so the group with the fewest candidates decides.
    std::map<int, std::vector<const std::vector<std::size_t>*>> lists;
    std::map<int, std::size_t> counts;
    for (const Position& position : pattern.positions) {
      const auto& list = by_position[{pattern.heading, position.server, position.variant}];
      lists[position.group].push_back(&list);
      counts[position.group] += list.size();
    }
    std::vector<std::size_t> candidates;
    if (!counts.empty()) {
      const auto rarest =
          std::ranges::min_element(counts, {}, [](const auto& count) { return count.second; });
      for (const auto* list : lists[rarest->first]) std::ranges::copy(*list, std::back_inserter(candidates));
    }
    std::ranges::sort(candidates);
    if (std::ranges::any_of(candidates, [&](std::size_t wide) { return absorb(kept[wide], pattern); }))
      continue;
    for (const Position& position : pattern.positions) {
      by_position[{pattern.heading, position.server, position.variant}].push_back(kept.size());
    }
    kept.push_back(std::move(pattern));
  }
  return kept;
}

/// The largest group counts without its servers' names, so that the id holds when one of them abstains.
Bytes signature_of(const Pattern& pattern, const std::vector<std::string>& servers) {
  struct Party {
    std::vector<std::string_view> names;
    std::map<std::string_view, std::size_t> variants;
  };
  std::map<int, Party> by_group;
  for (const Position& position : pattern.positions) {
    by_group[position.group].names.emplace_back(servers[position.server]);
    ++by_group[position.group].variants[position.variant];
  }
  std::vector<std::tuple<std::size_t, std::string_view, std::vector<std::string_view>>> parties;
  for (auto& [group, party] : by_group) {
    std::ranges::sort(party.names);
    const auto commonest =
        std::ranges::max_element(party.variants, {}, [](const auto& variant) { return variant.second; });
    parties.emplace_back(party.names.size(), commonest->first, party.names);
  }
  std::ranges::sort(parties);
  Bytes signature = pattern.heading;
  for (const auto& party : parties) {
    append_field(signature.append("|"), std::get<1>(party));
    if (&party == &parties.back()) break;
    for (const std::string_view name : std::get<2>(party)) append_field(signature, name);
  }
  return signature;
}

std::vector<std::vector<std::size_t>> groups_of(const std::vector<Observation>& observations,
                                                const std::vector<std::size_t>& members,
                                                std::size_t servers) {
  std::vector<Partition> partitions;
  std::vector<Bytes> labels(servers);
  for (const std::size_t member : members) {
    Partition partition(servers, abstains);
    for (const Position& position : observations[member].positions)
      partition[position.server] = position.group;
    if (std::ranges::count(partitions, partition) > 0) continue;
    partitions.push_back(std::move(partition));
    for (const Group& group : observations[member].occurrence.groups) {
      for (const std::size_t server : group.servers) labels[server] = group.label;
    }
  }
  auto groups = split(indexes_below(servers), refine(partitions, labels));
  std::ranges::sort(groups);
  return groups;
}

void add_consequences(const std::vector<std::size_t>& causes, std::vector<Cluster>& clusters) {
  std::vector<Cluster*> cluster_of(causes.size());
  for (Cluster& cluster : clusters) {
    for (const std::size_t member : cluster.members) cluster_of[member] = &cluster;
  }
  for (std::size_t index = 0; index < causes.size(); ++index) {
    if (causes[index] != index) cluster_of[causes[index]]->members.push_back(index);
  }
}

}  // namespace

std::string finding_id(Kind kind, std::string_view signature) {
  return std::string(name_of(kind)) + "-" + stable_hash(signature).substr(0, 8);
}

std::vector<Cluster> merge(std::vector<Observation>& observations, const Recording& recording) {
  unify_gists(observations);
  std::ranges::for_each(observations, copy_signature_to_occurrence);
  const std::vector<std::size_t> causes = root_causes(recording, observations);
  for (std::size_t index = 0; index < causes.size(); ++index)
    observations[index].occurrence.is_consequence = causes[index] != index;
  std::map<std::string, std::vector<std::size_t>> by_id;
  for (const Pattern& pattern : absorb_narrower(patterns_of(observations))) {
    const Kind kind = observations[pattern.members[0]].kind;
    std::ranges::copy(pattern.members,
                      std::back_inserter(by_id[finding_id(kind, signature_of(pattern, recording.servers))]));
  }
  std::vector<Cluster> clusters;
  for (auto& [id, members] : by_id) {
    std::ranges::sort(members);
    clusters.push_back({.id = id, .members = std::move(members)});
  }
  split_unrelated(recording, observations, clusters);
  for (Cluster& cluster : clusters)
    cluster.groups = groups_of(observations, cluster.members, recording.servers.size());
  add_consequences(causes, clusters);
  return clusters;
}

}  // namespace wireprobe
