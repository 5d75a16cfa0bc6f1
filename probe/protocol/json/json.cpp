#include "probe/protocol/json/json.hpp"

#include "probe/model/text.hpp"
#include "probe/protocol/http/headers.hpp"
#include "probe/protocol/json/edits.hpp"
#include "probe/protocol/json/rpc.hpp"
#include "probe/protocol/json/tree.hpp"

namespace wireprobe {
namespace {

/// Headers, a blank line and as many bytes of JSON as Content-Length says, as in LSP.
std::optional<Message> read_framed(const Reader& reader, std::size_t from) {
  if (to_lower(reader.bytes.substr(from, 8)) != "content-") return std::nullopt;
  auto headers = read_headers(reader, from, "header ");
  if (!headers) return std::nullopt;
  Message message{.wraps_first_child = true};
  const std::size_t begin = headers->extent.end;
  const auto content = counted_body(reader, *headers, begin, message);
  auto json = content && content->end <= reader.bytes.size() ? read_inner_json(reader, *content, message)
                                                             : std::nullopt;
  if (!json) return std::nullopt;
  number_duplicates(headers->children);
  headers->key = "headers";
  headers->naming = Node::Naming::none;
  message.root = std::move(*json);
  message.root.type = "JSON after headers";
  message.root.children[0].count = find_header(*headers, "content-length")->span;
  message.root.children.push_back(std::move(*headers));
  message.root.span = message.root.extent = {from, content->end};
  return message;
}

std::optional<Message> read_message(const Reader& reader, std::size_t from) {
  if (auto framed = read_framed(reader, from)) return framed;
  return read_json(reader, from, {.takes_scalars = reader.context.dialogue.protocol == "json"});
}

class JsonDissector : public Dissector {
 public:
  std::optional<Message> read_request(Reader& reader, std::size_t from) override {
    auto request = read_message(reader, from);
    if (request) note_json_request(*request, request->root.children[0]);
    return request;
  }

  std::optional<Message> read_reply(Reader& reader, std::size_t from) override {
    auto reply = read_message(reader, from);
    if (reply) note_json_reply(*reply, reply->root.children[0]);
    return reply;
  }
};

}  // namespace

const Registration json_protocol{.name = "json",
                                 .title = "JSON",
                                 .open = open_dissector<JsonDissector>,
                                 .recognisable = true,
                                 .framed = false,
                                 .promises_replies = true,
                                 .falls_back_on_text = true,
                                 .edits = add_json_edits,
                                 .reductions = add_json_reductions};

}  // namespace wireprobe
