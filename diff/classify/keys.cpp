#include "diff/classify/fields.hpp"
#include "probe/model/ascii.hpp"
#include "probe/protocol/values.hpp"

namespace wireprobe::classify {
namespace {

std::string_view name_text(const Node& member) { return member.source->raw(member.name); }

bool has_sorted_keys(const Node& object) {
  return std::ranges::is_sorted(object.children, {}, [](const Node& member) {
    const std::string_view name = name_text(member);
    return name.ends_with('"') ? name.substr(0, name.size() - 1) : name;
  });
}

std::string_view spelling_label(Kind kind, std::string_view name) {
  if (kind == Kind::escape) return name.find_first_of("\\%+") != Bytes::npos ? "escaped" : "plain";
  if (std::ranges::none_of(name, is_upper)) return "lower case";
  const auto is_lower = [](char byte) { return is_letter(byte) && !is_upper(byte); };
  return std::ranges::none_of(name, is_lower) ? "upper case" : "mixed case";
}

Bytes hiding_of(const ChildSyntax* syntax) {
  return syntax != nullptr && syntax->hidden_by ? describe({.preset = syntax->hidden_by}) : Bytes();
}

/// For each of the chosen parents, those of `members` that they all have, in its own order.
std::vector<std::vector<const Node*>> shared_members(const std::vector<Fields>& members,
                                                     const std::vector<std::size_t>& chosen) {
  std::vector<std::vector<const Node*>> orders(chosen.size());
  for (const Fields& member : members) {
    if (!std::ranges::all_of(chosen, [&](std::size_t parent) { return is_present(member[parent]); }))
      continue;
    for (std::size_t at = 0; at < chosen.size(); ++at) orders[at].push_back(member[chosen[at]].node);
  }
  // Siblings lie in one vector, so this is their order on the wire.
  for (auto& order : orders) std::ranges::sort(order, std::less());
  return orders;
}

Partition groups_by_keys(const std::vector<std::vector<const Node*>>& orders) {
  return partition_by(orders, [](const std::vector<const Node*>& order) {
    std::vector<std::string_view> keys;
    keys.reserve(order.size());
    for (const Node* member : order) keys.emplace_back(member->key);
    return keys;
  });
}

/// Marks the members that stand where another parent has another.
Point order_point(const Fields& parents, const std::vector<std::vector<const Node*>>& orders) {
  Point point = point_among(Kind::key_order, samples_of(parents), groups_by_keys(orders));
  const ChildSyntax* syntax = parents[0].node->syntax;
  point.subject = syntax != nullptr ? syntax->order_subject : "key order";
  // An order of insertion is now and then sorted by chance, which must not make a finding of its own.
  point.one_for_the_run = true;
  for (std::size_t place = 0; place < orders[0].size(); ++place) {
    if (all_alike(orders, [&](const auto& order) { return std::string_view(order[place]->key); })) continue;
    for (std::size_t at = 0; at < parents.size(); ++at) {
      const Node& member = *orders[at][place];
      Behaviour& behaviour = point.behaviours[at];
      behaviour.marks.add(*member.source, member.name.size() > 0 ? member.name : member.span);
      if (!behaviour.label.empty()) continue;
      behaviour.label = brief(member.name.size() > 0 ? name_text(member) : member.key) + " first";
      behaviour.variant = has_sorted_keys(*parents[at].node) ? "sorted" : "unsorted";
    }
  }
  return point;
}

}  // namespace

void FieldWalk::compare_names(const Fields& members, const Node& parent) {
  const auto name_of = [](const Field& member) { return name_text(*member.node); };
  const auto is_ignored = [](const Field& member) {
    return member.node->source->touches_ignored(member.node->name);
  };
  if (all_alike(members, name_of) || std::ranges::any_of(members, is_ignored)) return;
  const ChildSyntax syntax =
      parent.syntax != nullptr ? *parent.syntax : ChildSyntax{.names_subject = "names"};
  Point point = point_among(syntax.names_kind, samples_of(members), partition_by(members, name_of));
  point.subject = syntax.names_subject;
  for (std::size_t index = 0; index < members.size(); ++index) {
    Behaviour& behaviour = point.behaviours[index];
    behaviour.variant = behaviour.label = spelling_label(point.kind, name_of(members[index]));
    behaviour.marks.add(*members[index].node->source, members[index].node->name);
  }
  style_.add(point, hiding_of(&syntax));
}

void FieldWalk::compare_key_order(const Fields& parents, const std::vector<Fields>& members) {
  Bytes hiding = named_.unordering(*parents[0].node);
  if (hiding.empty()) hiding = hiding_of(parents[0].node->syntax);
  const auto compare_among = [&](const std::vector<std::size_t>& chosen) {
    auto orders = shared_members(members, chosen);
    if (group_count(groups_by_keys(orders)) < 2) return;
    const Fields among = permuted(parents, chosen);
    // The place of a member that a rule hides is hidden with it.
    const auto is_hidden = [&](const Node* member) { return named_.hides(*member); };
    if (const auto hidden = std::ranges::find_if(orders[0], is_hidden); hidden != orders[0].end()) {
      const Point with_hidden = order_point(among, orders);
      const Bytes rule = named_.hiding(**hidden);
      std::vector<std::string_view> keys;
      for (const auto& order : orders) {
        for (const Node* member : order) {
          if (is_hidden(member)) keys.emplace_back(member->key);
        }
      }
      std::ranges::sort(keys);
      for (auto& order : orders)
        std::erase_if(order,
                      [&](const Node* member) { return std::ranges::binary_search(keys, member->key); });
      if (group_count(groups_by_keys(orders)) < 2) return style_.add(with_hidden, rule);
    }
    Point point = order_point(among, orders);
    if (judge_.varies(point) && !path_.name().empty())
      point.advice = [advice = path_.advice("unordered")] { return advice; };
    style_.add(point, hiding);
  };
  const auto everyone = indexes_below(parents.size());
  compare_among(everyone);
  const auto keys_of = [&](std::size_t parent) {
    std::vector<bool> has;
    has.reserve(members.size());
    for (const Fields& member : members) has.push_back(is_present(member[parent]));
    return has;
  };
  for (const auto& with_same_keys : split_by(everyone, keys_of)) {
    if (with_same_keys.size() > 1 && with_same_keys.size() < parents.size()) compare_among(with_same_keys);
  }
}

}  // namespace wireprobe::classify
