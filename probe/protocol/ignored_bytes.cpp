#include "probe/protocol/ignored_bytes.hpp"

#include <algorithm>

#include "probe/protocol/reader.hpp"

namespace wireprobe {
namespace {

/// Drops each item that lies in the same match as the one before it, since any two matches compare equal.
template <typename Item, typename NodeOf>
void collapse_matches(std::vector<Item>& items, NodeOf node_of) {
  const auto match = [&](Item& item) {
    const Node& node = node_of(item);
    return node.source->covering({node.name.size() > 0 ? node.name.begin : node.span.begin, node.span.end});
  };
  const auto same_match = [&](Item& first, Item& next) {
    if (match(first) == nullptr || match(first) != match(next)) return false;
    node_of(first).extent.end = node_of(next).extent.end;
    node_of(first).gaps.clear();
    return true;
  };
  items.erase(std::unique(items.begin(), items.end(), same_match), items.end());
}

void blank_ignored(Node& node) {
  const Source& source = *node.source;
  if (!node.hidden_by && source.touches_ignored(node.name)) {
    node.key = source.covering(node.name) != nullptr ? " (ignored)" : " " + source.blanked(node.name);
    node.name = source.covering(node.name) != nullptr ? node.name : Span{};
  }
  if (source.covering(node.span) != nullptr) {
    node.form = Node::Form::ignored;
    // RESP gives the type ahead of the value, where it may lie outside the match.
    const bool takes_type =
        node.name.size() > 0 || source.covering({node.extent.begin, node.span.end}) != nullptr;
    if (takes_type && !node.type.empty()) node.type = ignored_type;
    node.children.clear();
    node.meaning = nullptr;
  }
  if (node.form != Node::Form::parts)
    collapse_matches(node.children, [](Node& child) -> Node& { return child; });
  for (Node& child : node.children) blank_ignored(child);
  if (node.form == Node::Form::members) number_duplicates(node.children);
}

}  // namespace

void blank_ignored(Reply& reply) {
  if (std::ranges::all_of(reply.sources, [](const auto& source) { return source->ignored().empty(); }))
    return;
  collapse_matches(reply.messages, [](Message& message) -> Node& { return message.root; });
  for (Message& message : reply.messages) {
    blank_ignored(message.root);
    const bool is_undecided =
        message.verdict.size() > 0 && reply.whole().covering(message.verdict) != nullptr;
    if (is_undecided || message.root.type == ignored_type) message.outcome = Outcome::other;
  }
}

}  // namespace wireprobe
