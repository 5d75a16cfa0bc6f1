#include <algorithm>

#include "probe/flows/fuzz/json_edits.hpp"
#include "probe/flows/fuzz/shrink.hpp"
#include "probe/model/text.hpp"

namespace wireprobe {
namespace {

constexpr std::size_t most_nodes = 64;

void shorten(const EditSite& site, Span content) {
  for (const Span range : halving_ranges(content.size(), 32)) {
    site.replace("", Rank::ordinary, {content.begin + range.begin, content.begin + range.end}, "");
  }
}

void reduce_container(const EditSite& site, const Json& json, std::size_t index) {
  const Span span = json.nodes[index].span;
  const std::vector<std::size_t> children = json.children(index);
  for (const Span range : halving_ranges(children.size(), 32)) {
    const Span first = removable_span(json, children[range.begin]);
    const Span last = removable_span(json, children[range.end - 1]);
    Span gone{first.begin, last.end};
    if (range.end == children.size()) {
      gone.begin = range.begin == 0 ? span.begin + 1 : json.nodes[children[range.begin - 1]].span.end;
    }
    site.replace("", Rank::ordinary, gone, "");
  }
  // Skipping 1, 2, 4 and more levels, deep nesting goes in a few rounds.
  for (std::size_t skip = 1; index + skip < json.nodes[index].after; skip = skip < 4 ? skip + 1 : skip * 2) {
    site.replace("", Rank::ordinary, span, json.raw(index + skip));
  }
}

}  // namespace

std::vector<Edit> json_reductions(const Json& json) {
  std::vector<Edit> edits;
  const EditSite site{edits, ""};
  for (std::size_t index = 0; index < std::min(json.nodes.size(), most_nodes); ++index) {
    const JsonNode& node = json.nodes[index];
    if (node.is_container()) reduce_container(site, json, index);
    if (node.type == JsonType::string) shorten(site, {node.span.begin + 1, node.span.end - 1});
    if (node.type == JsonType::number) shorten(site, node.span);
    if (node.span.size() > 1 && node.type != JsonType::string)
      site.replace("", Rank::ordinary, node.span, "0");
  }
  const bool was_utf8 = is_utf8(json.text);
  std::erase_if(edits, [&](const Edit& edit) {
    const Span root = json.nodes[0].span;
    const Bytes result =
        Bytes(root.of(json.text)).replace(edit.span.begin - root.begin, edit.span.size(), edit.text);
    return !parse_json(result) || (was_utf8 && !is_utf8(result));
  });
  std::stable_sort(edits.begin(), edits.end(), [](const Edit& left, const Edit& right) {
    return left.span.size() - left.text.size() > right.span.size() - right.text.size();
  });
  return edits;
}

std::vector<Bytes> simpler_json(const Bytes& text) {
  std::vector<Bytes> candidates;
  const auto json = parse_json(text);
  if (!json) return candidates;
  for (const Edit& edit : json_reductions(*json)) candidates.push_back(edited(text, edit));
  for (std::size_t index = 0; index < std::min(json->nodes.size(), most_nodes); ++index) {
    if (json->nodes[index].key.size() > 3)
      candidates.push_back(replaced(text, json->nodes[index].key, "\"k\""));
  }
  std::erase_if(candidates, [](const Bytes& candidate) { return !has_one_meaning(candidate); });
  return candidates;
}

}  // namespace wireprobe
