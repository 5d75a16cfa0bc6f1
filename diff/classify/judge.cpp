#include "diff/classify/judge.hpp"

namespace wireprobe {
namespace {

int group_of(const Stance& stance) { return stance.group; }

bool varies(std::span<const Stance> own) { return !all_alike(own, group_of); }

void add_to(Group& group, const Voice& voice, const Stance& stance) {
  if (group.servers.empty()) group.label = stance.label;
  group.servers.push_back(voice.server);
  group.samples.push_back(voice.sample);
  group.marks.push_back(stance.marks);
}

bool same_members(const Group& left, const Group& right) {
  return left.servers == right.servers && left.samples == right.samples;
}

}  // namespace

Bytes describe(const IgnoreRule& rule) {
  if (rule.bytes) return "ignore bytes: " + *rule.bytes;
  return rule.kind ? "ignore kind: " + Bytes(name_of(*rule.kind))
                   : "ignore preset: " + Bytes(name_of(*rule.preset));
}

Judge::Judge(const Site& site, Observations& seen) : site_(site), seen_(seen) {}

bool Judge::ignores(Kind kind) const {
  return std::ranges::count(site_.probe.settings.ignore, kind, &IgnoreRule::kind) > 0;
}

std::vector<std::span<const Stance>> Judge::by_server(const Point& point) const {
  std::vector<std::span<const Stance>> servers;
  servers.reserve(point.stances.size());
  for (auto first = point.stances.begin(); first != point.stances.end();) {
    const auto last = std::find_if(first, point.stances.end(), [&](const Stance& stance) {
      return site_.voices[stance.voice].server != site_.voices[first->voice].server;
    });
    servers.emplace_back(first, last);
    first = last;
  }
  return servers;
}

bool Judge::all_vary(const Point& point) const {
  const auto servers = by_server(point);
  return std::ranges::any_of(servers, varies) &&
         std::ranges::all_of(servers, [](auto own) { return own.size() == 1 || varies(own); });
}

void Judge::explain(const Point& point) {
  trails_.resize(site_.voices.size());
  const Stance& first = point.stances.front();
  bool first_varies = false;
  for (const Stance& stance : point.stances) {
    trails_[stance.voice] = trails_[stance.voice] * 0x100000001b3 + stance.group + 1;
    const bool is_same_server = site_.voices[stance.voice].server == site_.voices[first.voice].server;
    first_varies = first_varies || (is_same_server && stance.group != first.group);
  }
  if (first_varies && first.voice == 0) std::ranges::copy(first.marks, std::back_inserter(varied_));
}

void Judge::set_aside(const Point& point, Bytes cause) {
  explain(point);
  // Only what would have been a finding without confirming is counted.
  const bool servers_differ = !all_alike(by_server(point), [](auto own) { return own[0].group; });
  if (servers_differ) ++seen_.set_aside[std::move(cause)];
}

void Judge::set_aside_noise(const Point& point) {
  if (point.hidden_by) return set_aside(point, describe({.preset = point.hidden_by}));
  set_aside(point, "noise " + (point.topic.empty() ? Bytes(name_of(point.kind)) : point.topic));
  seen_.noise.push_back({site_.step, Bytes(site_.conn), point.topic});
}

void Judge::rule(const Point& point) {
  if (all_alike(point.stances, group_of)) return;
  if (point.may_be_noise && all_vary(point)) return set_aside_noise(point);
  if (point.hidden_by) return set_aside(point, describe({.preset = point.hidden_by}));
  if (ignores(point.kind)) return set_aside(point, describe({.kind = point.kind}));
  explain(point);
  const auto servers = by_server(point);
  std::vector<const Stance*> steady;
  for (const auto own : servers) {
    if (!varies(own)) steady.push_back(own.data());
  }
  if (steady.size() < servers.size()) observe_unstable(point, servers);
  if (!all_alike(steady, [](const Stance* stance) { return stance->group; })) observe(point, steady);
}

void Judge::rule_fault(const Point& point) {
  const auto is_fault = [](const Stance& stance) { return stance.group != 0; };
  if (std::ranges::none_of(point.stances, is_fault)) return;
  const auto servers = by_server(point);
  std::vector<const Stance*> shown;
  for (const auto own : servers) {
    const auto fault = std::ranges::find_if(own, is_fault);
    // A busy machine can make a step late, but it cannot make a server die or answer wrongly.
    if (point.kind != Kind::hang || !varies(own)) shown.push_back(fault == own.end() ? own.data() : &*fault);
  }
  if (shown.size() < servers.size()) observe_unstable(point, servers);
  if (std::ranges::any_of(shown, [&](const Stance* stance) { return is_fault(*stance); }))
    observe(point, shown);
}

void Judge::observe(const Point& point, const std::vector<const Stance*>& stances) {
  const Partition numbers = partition_by(stances, [](const Stance* stance) { return stance->group; });
  std::vector<Position> positions;
  positions.reserve(stances.size());
  std::vector<Group> groups(group_count(numbers));
  for (std::size_t index = 0; index < stances.size(); ++index) {
    const Stance& stance = *stances[index];
    const Voice& voice = site_.voices[stance.voice];
    positions.push_back({voice.server, numbers[index], stance.variant, stance.wording});
    add_to(groups[numbers[index]], voice, stance);
  }
  record(point, point.kind, std::move(positions), std::move(groups));
}

void Judge::observe_unstable(const Point& point, const std::vector<std::span<const Stance>>& servers) {
  if (ignores(Kind::unstable)) {
    ++seen_.set_aside[describe({.kind = Kind::unstable})];
    return;
  }
  std::vector<Position> positions;
  std::vector<const Stance*> shown;
  for (const auto own : servers) {
    const auto other =
        std::ranges::find_if(own, [&](const Stance& stance) { return stance.group != own[0].group; });
    const bool is_steady = other == own.end();
    positions.push_back({site_.voices[own[0].voice].server, is_steady == varies(servers[0]) ? 1 : 0,
                         Bytes(name_of(point.kind)) + (is_steady ? " steady" : " varies")});
    shown.push_back(own.data());
    if (!is_steady) shown.push_back(&*other);
  }
  std::vector<Group> groups;
  for (const auto& alike : split_by(shown, [](const Stance* stance) { return stance->group; })) {
    groups.emplace_back();
    for (const Stance* stance : alike) add_to(groups.back(), site_.voices[stance->voice], *stance);
  }
  record(point, Kind::unstable, std::move(positions), std::move(groups));
}

void Judge::record(const Point& point, Kind kind, std::vector<Position> positions,
                   std::vector<Group> groups) {
  // The same again at this site, as for each element of an array, only adds marks.
  for (auto [earlier, end] = by_topic_.equal_range(point.topic); earlier != end; ++earlier) {
    Observation& known = seen_.differences[earlier->second];
    std::vector<Group>& known_groups = known.occurrence.groups;
    if (known.kind != kind || known.positions != positions ||
        !std::ranges::equal(known_groups, groups, same_members)) {
      continue;
    }
    for (std::size_t group = 0; group < groups.size(); ++group) {
      for (std::size_t member = 0; member < groups[group].marks.size(); ++member) {
        std::ranges::copy(groups[group].marks[member], std::back_inserter(known_groups[group].marks[member]));
      }
    }
    known.occurrence.whole_reply = known.occurrence.whole_reply || point.whole_reply;
    return;
  }
  by_topic_.emplace(point.topic, seen_.differences.size());
  seen_.differences.push_back({.kind = kind,
                               .topic = point.topic,
                               .positions = std::move(positions),
                               .one_for_the_run = point.one_for_the_run && kind != Kind::unstable,
                               .occurrence = {.probe = site_.probe_index,
                                              .step = site_.step,
                                              .conn = Bytes(site_.conn),
                                              .groups = std::move(groups),
                                              .subject = point.subject,
                                              .whole_reply = point.whole_reply,
                                              .amid_noise = point.amid_noise,
                                              .shapes = point.shapes}});
}

}  // namespace wireprobe
