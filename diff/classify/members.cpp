#include <unordered_map>

#include "diff/classify/fields.hpp"
#include "probe/model/ascii.hpp"
#include "probe/protocol/values.hpp"

namespace wireprobe {
namespace {

bool is_present(const Share& share) { return share.node != nullptr; }

Shares present_in(const Shares& shares) {
  Shares present = shares;
  std::erase_if(present, std::not_fn(is_present));
  return present;
}

const Node& any_of(const Shares& members) { return *std::ranges::find_if(members, is_present)->node; }

std::string_view name_text(const Node& member) { return member.source->raw(member.name); }

/// For each key that any parent has, a share for every parent.
std::vector<Shares> members_by_key(const Shares& parents) {
  Shares absent = parents;
  for (Share& share : absent) share.node = nullptr;
  std::vector<Shares> members;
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

bool has_sorted_keys(const Node& object) {
  return std::ranges::is_sorted(object.children, {}, [](const Node& member) {
    const std::string_view name = name_text(member);
    return name.ends_with('"') ? name.substr(0, name.size() - 1) : name;
  });
}

std::string_view case_label(std::string_view name) {
  if (std::ranges::none_of(name, is_upper)) return "lower case";
  return std::ranges::none_of(name, [](char byte) { return is_letter(byte) && !is_upper(byte); })
             ? "upper case"
             : "mixed case";
}

}  // namespace

void FieldWalk::compare_members(const Shares& parents, const Node* after) {
  auto members = members_by_key(parents);
  if (parents.front().node->form == Node::Form::members) {
    pair_random_keys(members);
    compare_key_order(parents, members);
  }
  for (std::size_t index = 0; index < members.size(); ++index) {
    const Node& member = any_of(members[index]);
    if (after != nullptr) {
      if (member.key == after->key) after = nullptr;
      continue;
    }
    const Shares present = present_in(members[index]);
    const bool leads = member.leads && present.size() == parents.size();
    if (member.follows == Node::Cause::none) {
      compare_member(parents, members[index]);
    } else {
      const Partition causes =
          partition_by(parents, [&](const Share& parent) { return cause_of(member.follows, parent); });
      const auto parents_by_cause = split(parents, causes);
      const auto members_by_cause = split(members[index], causes);
      for (std::size_t cause = 0; cause < parents_by_cause.size(); ++cause) {
        compare_member(parents_by_cause[cause], members_by_cause[cause]);
      }
    }
    if (!leads) continue;
    const Partition leaders = leaf_groups(present);
    if (group_count(leaders) == 1 || judge_.all_vary(point_here(member.kind, present, leaders))) continue;
    for (const Shares& alike : split(parents, leaders)) compare_members(alike, &member);
    return;
  }
}

void FieldWalk::compare_member(const Shares& parents, const Shares& members) {
  const Shares present = present_in(members);
  if (present.empty()) return;
  const Node& member = *present.front().node;
  path_.push_back({&member, parents.front().node});
  if (present.size() < members.size() && !member.implied) {
    Point point = point_here(Kind::value, members, partition_by(members, is_present));
    const bool has_one_value = all_alike(present, [](const Share& share) { return share.node->raw(); });
    for (std::size_t index = 0; index < members.size(); ++index) {
      Stance& stance = point.stances[index];
      const Node* node = members[index].node;
      const Node& parent = *parents[index].node;
      const std::size_t end = parent.children.empty() ? parent.span.end : parent.children.back().extent.end;
      stance.variant = node != nullptr ? "present" : "absent";
      if (node == nullptr || !has_one_value) stance.label = stance.variant;
      const Span whole = node != nullptr ? Span{node->extent.begin, node->span.end} : Span{end, end};
      stance.marks = {(node != nullptr ? node : &parent)->source->locate(whole)};
    }
    judge_.rule(point);
  }
  compare_names(present);
  compare(present);
  path_.pop_back();
}

void FieldWalk::compare_names(const Shares& members) {
  if (all_alike(members, [](const Share& share) { return name_text(*share.node); })) return;
  const bool is_json = name_text(*members.front().node).starts_with('"');
  std::vector<StyleTally::Showing> showings;
  for (const auto& [voice, message, node] : members) {
    if (node->key != members.front().node->key || node->source->touches_ignored(node->name)) return;
    const std::string_view name = name_text(*node);
    const std::string_view label = !is_json                         ? case_label(name)
                                   : name.find('\\') != Bytes::npos ? "escaped"
                                                                    : "plain";
    showings.push_back({voice, name, label, node->source->locate(node->name)});
  }
  if (is_json) return style_.add({Kind::escape, Protocol::json, "keys", hidden_by()}, showings);
  const bool is_hidden = judge_.site().requests.hints().http_preset;
  style_.add({Kind::letter_case, Protocol::http, "header names", is_hidden ? Preset::http : hidden_by()},
             showings);
}

void FieldWalk::compare_key_order(const Shares& parents, const std::vector<Shares>& members) {
  const Node& first = *parents.front().node;
  const Protocol format = first.type == "object" ? Protocol::json : parents.front().message->format;
  const bool is_http = format == Protocol::http;
  // The order among the members that all of `alike` have, which are indexes into `parents`.
  const auto compare_among = [&](const std::vector<std::size_t>& alike, bool with_hidden) {
    std::vector<const Shares*> common;
    for (const Shares& member : members) {
      const bool all_have =
          std::ranges::all_of(alike, [&](std::size_t parent) { return is_present(member[parent]); });
      if (all_have && (with_hidden || !any_of(member).hidden_by)) common.push_back(&member);
    }
    std::vector<std::vector<const Shares*>> orders(alike.size(), common);
    for (std::size_t at = 0; at < alike.size(); ++at) {
      std::ranges::sort(orders[at], {}, [&](const Shares* member) { return (*member)[alike[at]].node; });
    }
    const Partition groups = partition_by(orders, std::identity());
    if (group_count(groups) < 2) return false;
    std::optional<Preset> hidden = with_hidden ? Preset::http_error_pages : hidden_by();
    if (is_http && judge_.site().requests.hints().http_preset) hidden = Preset::http;
    std::vector<std::string_view> labels;
    labels.reserve(alike.size());
    for (const std::size_t parent : alike)
      labels.emplace_back(has_sorted_keys(*parents[parent].node) ? "sorted" : "unsorted");
    for (std::size_t place = 0; place < common.size(); ++place) {
      std::vector<StyleTally::Showing> showings;
      for (std::size_t at = 0; at < alike.size(); ++at) {
        const Node& node = *(*orders[at][place])[alike[at]].node;
        const Span mark = node.name.size() > 0 ? node.name : node.span;
        showings.push_back({parents[alike[at]].voice, any_of(*orders[at][place]).key, labels[at],
                            node.source->locate(mark)});
      }
      style_.add({Kind::key_order, format, is_http ? "header order" : "key order", hidden}, showings);
    }
    return true;
  };
  const auto everyone = indexes_below(parents.size());
  if (!compare_among(everyone, false) && is_http) compare_among(everyone, true);
  const auto with_same_keys = split_by(everyone, [&](std::size_t parent) {
    std::vector<bool> has;
    has.reserve(members.size());
    for (const Shares& member : members) has.push_back(is_present(member[parent]));
    return has;
  });
  for (const auto& alike : with_same_keys) {
    if (alike.size() > 1 && alike.size() < parents.size()) compare_among(alike, false);
  }
}

/// Where every server has new keys at each start, the keys are noise, and their values are paired in order.
void FieldWalk::pair_random_keys(std::vector<Shares>& members) {
  if (members.empty()) return;
  const auto server_of = [&](const Share& share) { return judge_.site().voices[share.voice].server; };
  const auto recurs = [&](const Shares& member) {
    const Shares present = present_in(member);
    return std::ranges::adjacent_find(present, {}, server_of) != present.end();
  };
  if (std::ranges::adjacent_find(members[0], {}, server_of) == members[0].end()) return;
  std::vector<Shares> passing(members[0].size());
  for (const Shares& member : members) {
    if (recurs(member)) continue;
    for (std::size_t parent = 0; parent < member.size(); ++parent) {
      if (is_present(member[parent])) passing[parent].push_back(member[parent]);
    }
  }
  if (passing[0].empty() || !all_alike(passing, [](const Shares& own) { return own.size(); })) return;
  std::erase_if(members, std::not_fn(recurs));
  for (Shares& own : passing) std::ranges::sort(own, {}, &Share::node);
  for (std::size_t index = 0; index < passing[0].size(); ++index) {
    Shares& paired = members.emplace_back();
    for (const Shares& own : passing) paired.push_back(own[index]);
    Point keys = point_here(Kind::value, paired,
                            partition_by(paired, [](const Share& share) { return share.node->key; }));
    keys.topic += " keys";
    for (std::size_t at = 0; at < paired.size(); ++at)
      keys.stances[at].marks = {paired[at].node->source->locate(paired[at].node->name)};
    judge_.set_aside_noise(keys);
  }
}

Bytes FieldWalk::cause_of(Node::Cause cause, const Share& share) const {
  const Source& body = *share.message->body;
  switch (cause) {
    case Node::Cause::body: return brief(body.bytes());
    case Node::Cause::framing: return share.message->states_length ? "length" : "";
    case Node::Cause::ending:
      return judge_.site().voices[share.voice].entry->end == Ending::open ? "open" : "";
    default: break;
  }
  // Without its numbers and ids, so that a page with a clock in it is still one page.
  const std::string_view page = body.bytes().substr(0, 4096);
  Bytes wording;
  for (const Span word : cut_into_words(page)) {
    if (std::ranges::all_of(word.of(page), is_letter)) wording += word.of(page);
  }
  return wording;
}

}  // namespace wireprobe
