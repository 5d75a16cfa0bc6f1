#include "probe/protocol/resp/resp.hpp"

#include <utility>

#include "probe/model/ascii.hpp"
#include "probe/model/text.hpp"
#include "probe/protocol/resp/edits.hpp"
#include "probe/protocol/resp/values.hpp"
#include "probe/protocol/text/lines.hpp"

namespace wireprobe {
namespace {

/// Plenty of text starts with a sign: "-5", "- item", "+1 555".
bool starts_like_resp(std::string_view rest) {
  if (rest[0] != '+' && rest[0] != '-') return true;
  return rest.size() > 2 && is_letter(rest[1]) && (rest[0] == '+' || is_upper(rest[1]));
}

Bytes argument(const Message& command, std::size_t index) {
  const auto& words = command.root.children;
  return index < words.size() ? to_upper(words[index].raw().substr(0, 24)) : "";
}

bool starts_with_key(std::string_view command) {
  return !is_one_of(command, {"ACL",  "AUTH",    "CLIENT",   "CLUSTER", "COMMAND", "CONFIG", "DEBUG",
                              "EVAL", "EVALSHA", "FUNCTION", "HELLO",   "INFO",    "MEMORY", "OBJECT",
                              "SCAN", "SCRIPT",  "SELECT",   "XGROUP",  "XINFO",   "XREAD",  "XREADGROUP"});
}

class RespDissector : public Dissector {
 public:
  std::optional<Message> read_request(Reader& reader, std::size_t from) override {
    auto command = read_command(reader, from);
    if (!command || command->root.children.empty()) return command;
    auto& words = command->root.children;
    if (words.size() > 1 && starts_with_key(command->name)) words[1].role = Node::Role::chosen;
    command->owes_reply = !is_out_of_step_ && gets_reply(*command);
    return command;
  }

  std::optional<Message> read_reply(Reader& reader, std::size_t from) override {
    if (!reader.context.expects("resp") && !starts_like_resp(reader.bytes.substr(from))) return std::nullopt;
    auto reply = read_resp_value(reader, from);
    if (!reply) return std::nullopt;
    const Node& root = reply->root;
    reply->verdict = {from, from + 1};
    reply->outcome = root.type == "push" ? Outcome::other : Outcome::success;
    reply->unprompted = root.type == "push" && !argument(*reply, 0).ends_with("SUBSCRIBE");
    if (root.type.ends_with("error")) {
      reply->outcome = Outcome::failure;
      reply->code = root.children[0].raw();
      reply->reason = root.children[1].raw();
    }
    return reply;
  }

  void name_reply(Message& reply, const Message* asked, const ReadContext& /*context*/) override {
    if (asked != nullptr && reply.outcome != Outcome::failure) reply.fallback_name = reply.name = asked->name;
  }

 private:
  /// An array or, where the script says that this is RESP, a whole line of words.
  std::optional<Message> read_command(const Reader& reader, std::size_t from) {
    if (reader.bytes[from] == '*') {
      auto command = read_resp_value(reader, from);
      is_out_of_step_ = is_out_of_step_ || !command;
      if (command && !command->root.children.empty()) name_by_command(*command, command->root.children[0]);
      return command;
    }
    const ReadContext& context = reader.context;
    const std::size_t step_end = context.dialogue.turns[context.turn].sent.end - context.offset;
    const Reader step = reader.until(step_end);
    const bool is_whole = line_at(step.bytes, from).is_complete(step.bytes);
    is_out_of_step_ = is_out_of_step_ || !is_whole;
    if (context.dialogue.protocol != "resp" || !is_whole) return std::nullopt;
    return read_command_line(step, from, DataBlock::never);
  }

  bool gets_reply(const Message& command) {
    const bool was_skipped = std::exchange(skips_next_, false);
    if (command.name == "REPLCONF") return false;
    if (command.name == "RESET") is_muted_ = false;
    if (command.name == "CLIENT" && argument(command, 1) == "REPLY") {
      const Bytes mode = argument(command, 2);
      if (mode == "ON" || mode == "OFF") is_muted_ = mode == "OFF";
      skips_next_ = mode == "SKIP";
    }
    return !is_muted_ && !was_skipped && !skips_next_;
  }

  bool is_out_of_step_ = false;  ///< After a malformed command, nobody knows where the server sees the next.
  bool is_muted_ = false;
  bool skips_next_ = false;
};

}  // namespace

const Registration resp_protocol{.name = "resp",
                                 .title = "RESP",
                                 .open = open_dissector<RespDissector>,
                                 .recognisable = true,
                                 .promises_replies = true,
                                 .falls_back_on_text = true,
                                 .edits = add_resp_edits};

}  // namespace wireprobe
