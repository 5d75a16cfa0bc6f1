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

/// A message's name may depend on the step that it fell into, so both sides take those of `recorded`.
Leaves leaves_of(const Replies& replies, const Replies& recorded) {
  Leaves leaves;
  for (std::size_t index = 0; index < replies.size(); ++index)
    add_leaves(replies[index]->root, (index < recorded.size() ? recorded : replies)[index]->name, leaves);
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
Replies verdicts(Replies all) {
  std::erase_if(all, [](const Message* each) {
    return each->outcome != Outcome::success && each->outcome != Outcome::failure;
  });
  if (std::ranges::all_of(all, &Message::request))
    std::ranges::stable_sort(all, {},
                             [](const Message* message) { return message->request->root.extent.begin; });
  return all;
}

std::string verdict_words(const Message& reply) {
  if (!reply.status.empty()) return std::string{reply.status};
  if (reply.outcome != Outcome::failure) return "success";
  return escape(reply.reason.empty() ? "a failure" : reply.reason.substr(0, 80));
}

}  // namespace

Bytes bytes_of(const Replies& replies) {
  Bytes bytes;
  for (const Message* reply : replies) bytes += reply->root.source->raw(reply->root.extent);
  return bytes;
}

std::set<std::string> straying_fields(const Replies& recorded, const Replies& replayed,
                                      const std::set<Bytes>& issued) {
  if (bytes_of(recorded) == bytes_of(replayed)) return {};
  Leaves before = leaves_of(recorded, recorded);
  Leaves after = leaves_of(replayed, recorded);
  for (const auto& [name, leaves] : after) before[name];
  std::set<std::string> fields;
  const auto is_alike = [&](const Node* first, const Node* second) {
    // A replay has a name in place of a port or a folder.
    return value_key(*first) == value_key(*second) || second->raw().find("${") != Bytes::npos ||
           is_fleeting(*first, issued);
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

std::optional<Reversal> first_reversal(const Replies& recorded, const Replies& replayed) {
  const Replies had = verdicts(recorded);
  const Replies got = verdicts(replayed);
  const auto reversal = [](const Message& first, std::string_view then) {
    return Reversal{&first, fmt::format("the client got {}, the replay {}", verdict_words(first), then)};
  };
  for (std::size_t index = 0; index < had.size(); ++index) {
    const Message& first = *had[index];
    const bool is_owed = first.request != nullptr && first.request->owes_reply;
    if (first.outcome != Outcome::success) continue;
    if (index >= got.size() && (replayed.empty() || is_owed)) return reversal(first, "no answer");
    if (index < got.size() && got[index]->outcome == Outcome::failure)
      return reversal(first, verdict_words(*got[index]));
  }
  // Many protocols mark only their failures.
  const auto fails = [](const Message* each) { return each->outcome == Outcome::failure; };
  if (std::ranges::count_if(got, fails) <= std::ranges::count_if(had, fails)) return std::nullopt;
  for (std::size_t index = 0; index < std::min(recorded.size(), replayed.size()); ++index) {
    if (fails(replayed[index]) && !fails(recorded[index]))
      return reversal(*recorded[index], verdict_words(*replayed[index]));
  }
  return std::nullopt;
}

}  // namespace wireprobe::recorder
