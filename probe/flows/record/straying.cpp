#include "probe/flows/record/straying.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "diff/noise/times.hpp"
#include "probe/flows/record/words.hpp"
#include "probe/model/text.hpp"
#include "probe/protocol/field_names.hpp"
#include "probe/protocol/values.hpp"

namespace wireprobe::recorder {
namespace {

/// The values of the leaves, in order, by general name.
using Leaves = std::map<Bytes, std::vector<const Node*>>;

void add_leaves(const Node& node, const Bytes& name, Leaves& leaves) {
  if (node.implied || node.form == Node::Form::length || node.kind == Kind::encoding) return;
  if (node.is_leaf()) leaves[name].push_back(&node);
  for (std::size_t index = 0; index < node.children.size(); ++index) {
    Bytes longer = name;
    extend_name(longer, node, node.children[index], index, true);
    add_leaves(node.children[index], longer, leaves);
  }
}

Leaves leaves_of(const Reply& reply) {
  Leaves leaves;
  for (const Message& message : reply.messages) add_leaves(message.root, message.name, leaves);
  return leaves;
}

bool is_fleeting(const Node& leaf, const std::set<Bytes>& issued) {
  const Bytes text = decoded(leaf);
  bool found = noise::find_time(text).has_value();
  for_each_piece(text, [&](Span piece) {
    return found = found || noise::read_time(piece.of(text)) || issued.contains(Bytes{piece.of(text)});
  });
  return found;
}

/// The replies that say success or failure, in the order of their requests.
std::vector<const Message*> verdicts(const Reply& reply) {
  std::vector<const Message*> all;
  for (const Message& message : reply.messages) {
    if (message.outcome == Outcome::success || message.outcome == Outcome::failure) all.push_back(&message);
  }
  if (std::ranges::all_of(all, &Message::request))
    std::ranges::stable_sort(all, {},
                             [](const Message* message) { return message->request->root.extent.begin; });
  return all;
}

std::string verdict_words(const Message& reply) {
  if (!reply.status.empty()) return std::string{reply.status};
  if (reply.outcome == Outcome::success) return "success";
  return escape(reply.reason.empty() ? "a failure" : reply.reason.substr(0, 80));
}

}  // namespace

std::set<std::string> straying_fields(const Reply& recorded, const Reply& replayed,
                                      const std::set<Bytes>& issued) {
  Leaves before = leaves_of(recorded);
  Leaves after = leaves_of(replayed);
  for (const auto& [name, leaves] : after) before[name];
  std::set<std::string> fields;
  const auto is_alike = [&](const Node* first, const Node* second) {
    return value_key(*first) == value_key(*second) || is_fleeting(*first, issued);
  };
  for (const auto& [name, leaves] : before) {
    const std::string shown = name.empty() ? "the reply" : escape(name.substr(0, 60));
    if (leaves.size() != after[name].size()) {
      fields.insert("presence of " + shown);
    } else if (!names_a_handle(name) && !std::ranges::equal(leaves, after[name], is_alike)) {
      fields.insert(shown);
    }
  }
  return fields;
}

std::optional<Reversal> first_reversal(const Reply& recorded, const Reply& replayed) {
  const std::vector<const Message*> had = verdicts(recorded);
  const std::vector<const Message*> got = verdicts(replayed);
  for (std::size_t index = 0; index < had.size(); ++index) {
    const Message& first = *had[index];
    const bool is_owed = first.request != nullptr && first.request->owes_reply;
    const bool is_missing = index >= got.size() && (got.empty() || is_owed);
    const bool fails = index < got.size() && got[index]->outcome == Outcome::failure;
    if (first.outcome != Outcome::success || (!is_missing && !fails)) continue;
    return Reversal{first.request != nullptr ? first.request->root.extent.begin : 0,
                    fmt::format("the client got {}, the replay {}", verdict_words(first),
                                fails ? verdict_words(*got[index]) : "no answer")};
  }
  return std::nullopt;
}

}  // namespace wireprobe::recorder
