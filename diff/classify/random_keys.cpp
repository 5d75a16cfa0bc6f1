#include "diff/classify/fields.hpp"

namespace wireprobe::classify {

/// Where every sample has keys that no other sample of its server has, those keys are noise, as in a map from
/// ids to records. Their members leave `members`, and are paired in order.
std::vector<Fields> FieldWalk::take_random_keys(const Fields& parents, std::vector<Fields>& members) {
  const auto server_of = [&](const Field& field) { return judge_.site().samples[field.sample].server; };
  const auto has_a_server_twice = [&](const Fields& fields) {
    return std::ranges::adjacent_find(fields, {}, server_of) != fields.end();
  };
  if (!has_a_server_twice(parents)) return {};
  const auto is_random = [&](const Fields& member) {
    const Fields present = present_in(member);
    return !has_a_server_twice(present) && !named_.hides(*present[0].node);
  };
  std::vector<Fields> by_parent(parents.size());
  for (const Fields& member : members) {
    if (!is_random(member)) continue;
    for (std::size_t parent = 0; parent < parents.size(); ++parent) {
      if (is_present(member[parent])) by_parent[parent].push_back(member[parent]);
    }
  }
  if (std::ranges::any_of(by_parent, &Fields::empty)) return {};
  std::erase_if(members, is_random);

  Point counts = path_.point(Kind::value, parents,
                             partition_by(by_parent, [](const Fields& own) { return own.size(); }));
  counts.amid_noise = true;
  std::vector<Fields> paired;
  for (std::size_t parent = 0; parent < parents.size(); ++parent) {
    Fields& own = by_parent[parent];
    counts.behaviours[parent].label = count_of(own.size(), "random key");
    std::ranges::sort(own, {}, [](const Field& field) { return field.node->extent.begin; });
    paired.resize(std::max(paired.size(), own.size()));
    for (std::size_t index = 0; index < own.size(); ++index) paired[index].push_back(own[index]);
  }
  judge_.rule(counts);
  return paired;
}

void FieldWalk::compare_with_random_keys(const Node& parent, const Fields& members) {
  path_.push({.parent = &parent, .node = members.front().node, .is_random = true});
  Point keys = path_.point(Kind::value, members,
                           partition_by(members, [](const Field& one) { return one.node->key; }));
  keys.topic += " keys";
  if (judge_.varies(keys)) compare_varying(members, keys, &Node::name);
  compare(members);
  path_.pop();
}

}  // namespace wireprobe::classify
