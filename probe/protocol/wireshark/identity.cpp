#include "probe/protocol/wireshark/identity.hpp"

#include <algorithm>

#include "probe/model/text.hpp"
#include "probe/protocol/wireshark/leaves.hpp"

namespace wireprobe::wireshark {
namespace {

using Sort = Field::Sort;

void add_type_words(pugi::xml_node parent, int levels, std::vector<Bytes>& words) {
  for (const pugi::xml_node element : parent.children("field")) {
    if (!is_shown(element) || words.size() == 3) continue;
    if (is_type_field(name_of(element))) {
      const Bytes label = describe(element).label;
      words.push_back(label.substr(0, label.rfind(" (")));
    } else if (levels > 1 && !name_of(element).empty()) {
      add_type_words(element, levels - 1, words);
    }
  }
}

}  // namespace

Bytes identity_of(const Field& group) {
  Bytes identity;
  std::size_t parts = 0;
  for (const Field& child : group.children) {
    const bool is_naming = is_one_of(last_word(child.name), {"name", "key"}) ||
                           is_one_of(last_part(child.name), {"id", "type", "code", "number", "partition_id"});
    if (!is_naming || child.sort == Sort::group || !child.name.starts_with(group.name) || parts++ >= 2)
      continue;
    // Names in DNS are the same in either case.
    const Bytes word = child.sort == Sort::coded && group.name.empty() ? to_lower(child.value)
                       : child.sort == Sort::number ? child.label.substr(0, child.label.find(" ("))
                                                    : child.value;
    identity += (identity.empty() ? "" : " ") + word;
  }
  if (!identity.empty()) return identity;
  if (group.name.empty()) return group.title.substr(0, group.title.find(','));
  const bool is_entry = last_part(group.name) == "field" && group.title.ends_with(')');
  return is_entry ? group.title.substr(0, group.title.find(" (")) : "";
}

Bytes type_of(pugi::xml_node proto, const Field& root) {
  std::vector<Bytes> words;
  add_type_words(proto, 2, words);
  Bytes type;
  for (const Bytes& word : words) type += (type.empty() ? "" : " ") + word;
  if (!type.empty()) return type;
  // "MySQL Protocol - row packet". With a digit, it is likely to hold data.
  const std::size_t dash = root.title.find(" - ");
  return dash == Bytes::npos || std::ranges::any_of(root.title.substr(dash), is_digit)
             ? root.name
             : root.title.substr(dash + 3);
}

}  // namespace wireprobe::wireshark
