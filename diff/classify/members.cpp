#include <unordered_map>

#include "diff/classify/fields.hpp"
#include "probe/protocol/values.hpp"

namespace wireprobe::classify {
namespace {

/// For each key that any parent has, a field for every parent.
std::vector<Fields> members_by_key(const Fields& parents) {
  Fields absent = parents;
  for (Field& field : absent) field.node = nullptr;
  std::vector<Fields> members;
  std::unordered_map<std::string_view, std::size_t> places;
  for (std::size_t parent = 0; parent < parents.size(); ++parent) {
    for (const Node& child : parents[parent].node->children) {
      const auto [place, is_new] = places.try_emplace(child.key, members.size());
      if (is_new) members.push_back(absent);
      members[place->second][parent].node = &child;
    }
  }
  return members;
}

/// Whether a difference in such a node means nothing unless its cause is alike. For the other causes it is
/// observed, and merged with the cause later.
bool only_follows(Node::Cause cause) {
  switch (cause) {
    case Node::Cause::body:
    case Node::Cause::coding:
    case Node::Cause::framing: return true;
    case Node::Cause::none:
    case Node::Cause::page:
    case Node::Cause::ending: break;
  }
  return false;
}

}  // namespace

void FieldWalk::compare_members(const Fields& parents) {
  std::vector<Fields> members = members_by_key(parents);
  std::vector<Fields> with_random_keys;
  if (parents.front().node->form == Node::Form::members) {
    with_random_keys = take_random_keys(members);
    compare_key_order(parents, members);
  }
  // Indexes of parents. A leading member that differs, such as a status, parts them for the later ones.
  std::vector<std::vector<std::size_t>> cohorts{indexes_below(parents.size())};
  for (const Fields& member : members) {
    const Node& node = *std::ranges::find_if(member, is_present)->node;
    const auto cause_of = [&](std::size_t parent) {
      return cause_key(node.follows, *parents[parent].message);
    };
    std::vector<std::vector<std::size_t>> parted;
    for (const auto& cohort : cohorts) {
      if (cohort.size() == parents.size() && !only_follows(node.follows) && !node.leads) {
        compare_member(parents, member, false);
        continue;
      }
      for (const auto& alike : split_by(cohort, cause_of)) {
        const Partition together = compare_member(permuted(parents, alike), permuted(member, alike), false);
        if (node.leads) std::ranges::move(split(alike, together), std::back_inserter(parted));
      }
    }
    if (node.leads) cohorts = std::move(parted);
  }
  for (const Fields& member : with_random_keys) compare_member(parents, member, true);
}

Partition FieldWalk::compare_member(const Fields& parents, const Fields& members, bool has_random_key) {
  Partition together(members.size(), 0);
  const Fields present = present_in(members);
  if (present.empty() || members.size() < 2 || set_aside_hidden(members)) return together;
  const Node& parent = *parents.front().node;
  path_.push({&parent, present.front().node, 0, has_random_key});
  if (present.size() < members.size() && !present.front().node->implied) compare_presence(parents, members);
  if (has_random_key) {
    Point keys = path_.point(Kind::value, present,
                             partition_by(present, [](const Field& one) { return one.node->key; }));
    keys.topic += " keys";
    compare_varying(present, keys, &Node::name);
  } else {
    compare_names(present, parent);
  }
  Partition parted = compare(present);
  path_.pop();
  return present.size() == members.size() ? parted : together;
}

void FieldWalk::compare_presence(const Fields& parents, const Fields& members) {
  Point point = path_.point(Kind::value, members, partition_by(members, is_present));
  const bool has_one_value =
      all_alike(present_in(members), [](const Field& field) { return field.node->raw(); });
  for (std::size_t index = 0; index < members.size(); ++index) {
    Behaviour& behaviour = point.behaviours[index];
    const Node* node = members[index].node;
    behaviour.variant = node != nullptr ? "present" : "absent";
    if (node == nullptr || !has_one_value) behaviour.label = behaviour.variant;
    if (node != nullptr) {
      behaviour.marks = marks_of(*node->source, {node->extent.begin, node->span.end});
      continue;
    }
    const Node& parent = *parents[index].node;
    const Node* last = parent.children.empty() ? nullptr : &parent.children.back();
    const std::size_t end = last != nullptr ? last->extent.end : parent.span.end;
    behaviour.marks = marks_of(*(last != nullptr ? last : &parent)->source, {end, end});
  }
  judge_.rule(point);
}

/// Where every sample has as many keys that no other sample of its server has, those keys are noise. Their
/// members leave `members`, and are paired in order.
std::vector<Fields> FieldWalk::take_random_keys(std::vector<Fields>& members) {
  const auto server_of = [&](const Field& field) { return judge_.site().samples[field.sample].server; };
  const auto has_a_server_twice = [&](const Fields& fields) {
    return std::ranges::adjacent_find(fields, {}, server_of) != fields.end();
  };
  if (members.empty() || !has_a_server_twice(members[0])) return {};
  const auto is_random = [&](const Fields& member) { return !has_a_server_twice(present_in(member)); };
  std::vector<Fields> by_parent(members[0].size());
  for (const Fields& member : members) {
    if (!is_random(member)) continue;
    for (std::size_t parent = 0; parent < member.size(); ++parent) {
      if (is_present(member[parent])) by_parent[parent].push_back(member[parent]);
    }
  }
  if (by_parent[0].empty() || !all_alike(by_parent, [](const Fields& own) { return own.size(); })) return {};
  std::erase_if(members, is_random);
  std::vector<Fields> paired(by_parent[0].size());
  for (Fields& own : by_parent) {
    std::ranges::sort(own, {}, [](const Field& field) { return field.node->extent.begin; });
    for (std::size_t index = 0; index < own.size(); ++index) paired[index].push_back(own[index]);
  }
  return paired;
}

}  // namespace wireprobe::classify
