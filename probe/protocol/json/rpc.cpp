#include "probe/protocol/json/rpc.hpp"

#include <algorithm>

#include "probe/protocol/values.hpp"

namespace wireprobe {
namespace {

Node* member(Node& object, std::string_view key) {
  const auto found = std::ranges::find(object.children, key, &Node::key);
  return found != object.children.end() ? &*found : nullptr;
}

/// The number 1 and the string "1" are different ids.
Bytes id_key(const Node& id) {
  return id.form == Node::Form::quoted ? "S" + decoded(id) : "N" + number_key(id.raw());
}

/// Empty for none and for `null`.
Bytes id_of(Node& object) {
  Node* id = member(object, ".id");
  if (id == nullptr || id->type == "null" || member(object, ".jsonrpc") == nullptr) return {};
  id->role = Node::Role::id;
  return id_key(*id);
}

Node* command_of(Node& object) {
  for (const std::string_view key : {".method", ".op", ".cmd", ".command", ".action", ".type"}) {
    if (Node* found = member(object, key); found != nullptr && found->form == Node::Form::quoted)
      return found;
  }
  return nullptr;
}

bool is_call(Node& object) { return member(object, ".method") != nullptr && !id_of(object).empty(); }

}  // namespace

void note_json_request(Message& request, Node& value) {
  constexpr std::size_t longest_summary = 60;
  if (value.form == Node::Form::list) {
    // A batch gets one reply, which has no id of its own.
    for (Node& element : value.children) request.owes_reply = is_call(element) || request.owes_reply;
    return;
  }
  if (Node* command = command_of(value)) {
    command->role = Node::Role::command;
    request.summary = decoded(*command).substr(0, longest_summary);
  }
  const Node* version = member(value, ".jsonrpc");
  if (version != nullptr && version != &value.children.back() && version->raw() == R"("2.0")" &&
      version->source->decoded_source() == nullptr) {
    request.boilerplate = {
        version->source->locate({version->extent.begin, std::next(version)->extent.begin})};
  }
  // MCP does not answer a call that is cancelled.
  if (Node* params = member(value, ".params");
      params != nullptr && request.summary == "notifications/cancelled") {
    if (const Node* id = member(*params, ".requestId")) request.withdraws = id_key(*id);
  }
  if (!is_call(value)) return;
  request.id = id_of(value);
  request.owes_reply = true;
}

void note_json_reply(Message& reply, Node& value) {
  if (member(value, ".jsonrpc") == nullptr) return;
  const Node* method = member(value, ".method");
  reply.unprompted = method != nullptr;
  if (reply.unprompted) {
    reply.summary = brief(decoded(*method));
  } else {
    reply.id = id_of(value);
  }
}

}  // namespace wireprobe
