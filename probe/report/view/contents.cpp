#include "probe/report/view/contents.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "diff/accepting.hpp"
#include "probe/report/view/group_words.hpp"
#include "probe/report/view/wording.hpp"

namespace wireprobe {
namespace {

/// Equal for places with the same content, even if some servers take no part in one of them.
Bytes key_of(const Recording& recording, const Occurrence& place, const std::vector<std::size_t>& party_of) {
  std::set<std::pair<std::size_t, Bytes>> deeds;
  for (const Group& group : place.groups) {
    if (group.servers.empty()) continue;
    Bytes did =
        stable_hash(is_style(place.kind) || place.kind == Kind::unstable ? group.gist
                                                                         : words_of(recording, place, group));
    for (const std::string_view value : further_values(recording, place, group))
      did = stable_hash(did.append(value));
    deeds.emplace(party_of[group.servers.front()], std::move(did));
  }
  Bytes key = fmt::format("{} {} {}", place.accepted, name_of(place.kind), without_indexes(place.subject));
  for (const auto& [party, did] : deeds) key += fmt::format("\n{} {}", party, did);
  return key;
}

}  // namespace

std::vector<Content> contents_of(const Recording& recording, const Finding& finding) {
  if (finding.occurrences.size() == 1) return {{{finding.occurrences.data()}}};
  std::vector<std::size_t> party_of(recording.servers.size());
  for (std::size_t party = 0; party < finding.groups.size(); ++party) {
    for (const std::size_t server : finding.groups[party]) party_of[server] = party;
  }
  std::vector<Content> contents;
  std::map<Bytes, std::size_t> by_key;
  for (const Occurrence& place : finding.occurrences) {
    const auto [known, is_new] = by_key.try_emplace(key_of(recording, place, party_of), contents.size());
    (is_new ? contents.emplace_back() : contents[known->second]).places.push_back(&place);
  }
  std::set<std::pair<Kind, Bytes>> fields;
  for (Content& content : contents)
    content.repeats_field =
        !fields.emplace(content.first().kind, without_indexes(content.first().subject)).second;
  std::ranges::stable_sort(contents.begin() + 1, contents.end(), {}, [](const Content& content) {
    return std::pair{content.first().accepted, content.repeats_field};
  });
  return contents;
}

std::vector<const Group*> groups_in_order(const Report& report, const Occurrence& place) {
  std::vector<const Group*> groups;
  for (const Group& group : place.groups) {
    if (!group.servers.empty()) groups.push_back(&group);
  }
  std::ranges::stable_partition(groups, [&](const Group* group) {
    return std::ranges::any_of(group->servers, [&](std::size_t server) {
      return report.recording.servers[server] == report.reference;
    });
  });
  return groups;
}

std::string place_words(const Recording& recording, const Occurrence& place) {
  const Probe& probe = recording.probes[place.probe];
  const bool is_elsewhere = !place.conn.empty() && place.conn != probe.steps[place.step].conn;
  return one_line(fmt::format("{}, {}{}", probe.name, step_label(probe, place.step),
                              is_elsewhere ? " on " + place.conn : ""));
}

std::string where_words(const Recording& recording, const Content& content, std::size_t most_probes) {
  if (content.places.size() == 1) return "in " + place_words(recording, content.first());
  const std::vector<std::string> probes = probes_of(recording, content.places);
  if (probes.size() == 1)
    return one_line(fmt::format("in {} steps of {}", content.places.size(), probes.front()));
  return one_line("in " + listing(probes, most_probes));
}

std::vector<std::string> probes_of(const Recording& recording, const std::vector<const Occurrence*>& places) {
  std::set<std::size_t> probes;
  for (const Occurrence* place : places) probes.insert(place->probe);
  std::vector<std::string> names;
  names.reserve(probes.size());
  for (const std::size_t probe : probes) names.push_back(recording.probes[probe].name);
  return names;
}

std::vector<std::string> probes_of(const Recording& recording, const Finding& finding) {
  std::vector<const Occurrence*> places;
  places.reserve(finding.occurrences.size());
  for (const Occurrence& place : finding.occurrences) places.push_back(&place);
  return probes_of(recording, places);
}

}  // namespace wireprobe
