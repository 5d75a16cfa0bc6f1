#include "probe/script/yaml/mapping.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

namespace wireprobe::yaml {
namespace {

bool is_merge(const Member& member) { return member.key->quote == 0 && member.key->text == "<<"; }

void refuse_duplicate_keys(const Node& mapping) {
  if (mapping.members.size() < 2) return;
  std::vector<Member> sorted = mapping.members;
  const auto name = [](const Member& member) -> std::string_view { return member.key->text; };
  std::ranges::sort(sorted, {},
                    [&](const Member& member) { return std::pair{name(member), member.key->offset}; });
  const auto twin = std::ranges::adjacent_find(sorted, {}, name);
  if (twin == sorted.end()) return;
  twin[1].key->fail("duplicate key " + cited(twin->key->text),
                    fmt::format("It is also on line {}. Keep one, or start a new list item with \"- \".",
                                mapping.source->line_number(twin->key->offset)));
}

/// Replaces `<<` by the members that it names and that the mapping lacks.
void merge(Node& mapping) {
  const auto found = std::ranges::find_if(mapping.members, is_merge);
  if (found == mapping.members.end()) return;
  const Member request = *found;
  mapping.members.erase(found);
  std::unordered_set<std::string_view> present;
  for (const Member& member : mapping.members) present.insert(member.key->text);
  const bool several = request.value->type == Node::Type::list;
  for (const Node* other : several ? request.value->items : std::vector{request.value}) {
    if (other->type != Node::Type::mapping) {
      request.key->fail("<< merges mappings only", "Write <<: *NAME, where &NAME marks a mapping.");
    }
    for (const Member& member : other->members) {
      if (present.insert(member.key->text).second) mapping.members.push_back(member);
    }
  }
}

}  // namespace

void complete_mapping(Node& mapping) {
  refuse_duplicate_keys(mapping);
  merge(mapping);
}

}  // namespace wireprobe::yaml
