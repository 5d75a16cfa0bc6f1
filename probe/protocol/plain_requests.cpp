#include "probe/protocol/plain_requests.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "probe/model/ascii.hpp"
#include "probe/protocol/conversation.hpp"
#include "probe/protocol/credentials.hpp"
#include "probe/protocol/websocket/frame.hpp"

namespace wireprobe {
namespace {

std::optional<Bytes> plain_frame(const Message& message) {
  constexpr char is_final = '\x80';
  constexpr char opcode_bits = 0x0f;
  const std::string_view frame = message.root.raw();
  const Node& content = message.root.children.back();
  const bool is_masked = (frame[1] & is_final) != 0;
  const bool is_whole = !message.root.children.front().meaning->value.value_or("").ends_with("unfinished");
  if (!is_masked || !is_whole || !is_one_of(content.key, {"payload", "close reason"})) return std::nullopt;
  return write_frame(static_cast<char>(is_final | (frame[0] & opcode_bits)), Bytes(4, '\0'),
                     content.source->bytes());
}

std::optional<Bytes> plain_http_request(const Message& message) {
  const auto headers = std::ranges::find(message.root.children, Node::Form::members, &Node::form);
  if (message.body == nullptr || headers == message.root.children.end()) return std::nullopt;
  const Source& wire = *message.root.source;
  if (wire.raw(message.body->locate(message.body->all())) == message.body->bytes()) return std::nullopt;
  Bytes plain{wire.raw({message.root.extent.begin, headers->extent.begin})};
  for (const Node& header : headers->children) {
    if (!is_one_of(header.key,
                   {"header content-encoding", "header content-length", "header transfer-encoding"}))
      plain += wire.raw(header.extent);
  }
  plain += fmt::format("Content-Length: {}\r\n\r\n", message.body->bytes().size());
  const std::size_t body_begin = plain.size();
  plain += message.body->bytes();
  const std::vector<Credential> found = find_credentials(dissect_request(plain));
  if (found.empty() || found.back().span.begin < body_begin) return std::nullopt;
  return plain;
}

}  // namespace

std::vector<Replacement> plain_requests(const Dissection& requests) {
  std::vector<Replacement> changes = plain_logins(requests.whole().bytes());
  if (!changes.empty()) return changes;
  for (const Message& message : requests.messages) {
    std::optional<Bytes> plain;
    if (message.root.type == "WebSocket") plain = plain_frame(message);
    if (message.root.type == "HTTP request") plain = plain_http_request(message);
    if (plain) changes.push_back({message.root.extent, std::move(*plain)});
  }
  return changes;
}

}  // namespace wireprobe
