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
    with_random_keys = take_random_keys(parents, members);
    compare_key_order(parents, members);
    compare_replaced_flags(parents, members);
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
        compare_member(parents, member);
        continue;
      }
      for (const auto& alike : split_by(cohort, cause_of)) {
        const Partition together = compare_member(permuted(parents, alike), permuted(member, alike));
        if (node.leads) std::ranges::move(split(alike, together), std::back_inserter(parted));
      }
    }
    if (node.leads) cohorts = std::move(parted);
  }
  for (const Fields& paired : with_random_keys) compare_with_random_keys(*parents[0].node, paired);
}

Partition FieldWalk::compare_member(const Fields& parents, const Fields& members) {
  Partition together(members.size(), 0);
  const Fields present = present_in(members);
  if (present.empty() || members.size() < 2 || set_aside_hidden(members)) return together;
  const Node& parent = *parents.front().node;
  path_.push({&parent, present.front().node});
  if (present.size() < members.size() && !present.front().node->implied) compare_presence(parents, members);
  compare_names(present, parent);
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

/// A flag in the place of another, as in "Cache-Control: private" against "public", is one difference in
/// their parent. Those flags then leave `members`.
void FieldWalk::compare_replaced_flags(const Fields& parents, std::vector<Fields>& members) {
  const auto is_flag = [&](const Field& field) {
    const Node* node = field.node;
    return node != nullptr && node->is_leaf() && node->name.size() == 0 && !node->meaning &&
           node->naming == Node::Naming::step && !named_.hides(*node);
  };
  const auto is_unshared_flag = [&](const Fields& member) {
    return !std::ranges::all_of(member, is_present) && std::ranges::any_of(member, is_flag);
  };
  if (std::ranges::count_if(members, is_unshared_flag) < 2) return;
  std::vector<Bytes> flags(parents.size());
  std::vector<Marks> marks(parents.size());
  for (const Fields& member : members) {
    for (std::size_t parent = 0; parent < parents.size() && is_unshared_flag(member); ++parent) {
      const Node* node = member[parent].node;
      if (node == nullptr) continue;
      flags[parent].append(flags[parent].empty() ? "" : ", ").append(node->raw());
      marks[parent].add(*node->source, node->extent);
    }
  }
  if (std::ranges::any_of(flags, &Bytes::empty)) return;
  Point point = path_.point(Kind::value, parents, partition_by(flags, std::identity()));
  for (std::size_t parent = 0; parent < parents.size(); ++parent) {
    point.behaviours[parent].label = brief(flags[parent]);
    point.behaviours[parent].marks = std::move(marks[parent]);
  }
  judge_.rule(point);
  std::erase_if(members, is_unshared_flag);
}

}  // namespace wireprobe::classify
