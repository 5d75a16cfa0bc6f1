#include "probe/flows/roundtrip/values.hpp"

#include <algorithm>
#include <set>

#include "probe/model/text.hpp"
#include "probe/protocol/json/edits.hpp"

namespace wireprobe {

bool has_one_meaning(std::string_view text) {
  const auto json = parse_json(text);
  if (!json) return false;
  std::set<std::pair<std::size_t, Bytes>> members;
  for (std::size_t index = 0; index < json->nodes.size(); ++index) {
    const JsonNode& node = json->nodes[index];
    if (node.type == JsonType::string && !is_utf8(decode_json_string(json->raw(index)))) return false;
    if (node.key.size() == 0) continue;
    if (!is_utf8(json->key(index)) || !members.emplace(node.parent, json->key(index)).second) return false;
  }
  return is_utf8(text);
}

Bytes mutate_json(std::string_view text, Random& random) {
  const Source source(text, std::vector<Span>());
  Edits edits;
  vary_json({edits, nullptr, &source}, parse_json(text).value());
  while (true) {
    const Edit& edit = random.pick(edits.list);
    // There are many lengths, and one says about as much as the next.
    if (!random.one_in(edit.repeat > 1 ? 40 : static_cast<std::size_t>(edit.what.rank))) continue;
    Bytes result = edit.result();
    if (has_one_meaning(result)) return result;
  }
}

std::vector<Bytes> simpler_json(const Bytes& text) {
  constexpr std::size_t most_keys = 64;
  const auto json = parse_json(text);
  if (!json) return {};
  const Source source(text, std::vector<Span>());
  Edits edits;
  const EditSite site{edits, nullptr, &source};
  reduce_json(site, *json);
  std::ranges::stable_sort(edits.list, std::greater(),
                           [](const Edit& edit) { return edit.span.size() - edit.text.size(); });
  for (const JsonNode& node : std::span(json->nodes).first(std::min(json->nodes.size(), most_keys))) {
    if (node.key.size() > 3) site.reduce(node.key, "\"k\"");
  }
  std::vector<Bytes> candidates;
  for (const Edit& edit : edits.list) {
    if (Bytes result = edit.result(); has_one_meaning(result)) candidates.push_back(std::move(result));
  }
  return candidates;
}

}  // namespace wireprobe
