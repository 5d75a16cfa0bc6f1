#include "probe/protocol/websocket/websocket.hpp"

#include <algorithm>

#include "probe/protocol/compression.hpp"
#include "probe/protocol/http/http.hpp"
#include "probe/protocol/json/rpc.hpp"
#include "probe/protocol/json/tree.hpp"
#include "probe/protocol/websocket/frame.hpp"

namespace wireprobe {
namespace {

using Form = Node::Form;
using Frames = std::vector<WebSocketFrame>;

constexpr std::size_t deflate_window = 32768;

/// A frame, and those of its message that follow it at once.
Frames frames_of_message(const Reader& reader, const WebSocketFrame& first) {
  Frames frames{first};
  while (!frames.back().is_final && !first.is_control()) {
    const auto next = frame_at(reader, frames.back().payload.end);
    if (!next || next->opcode != Opcode::continuation || !reader.spend(1)) break;
    frames.push_back(*next);
  }
  return frames;
}

/// The payloads, joined and unmasked. Where they are in pieces or masked, a change makes them one frame.
Reader plain_payload(const Reader& reader, const Frames& frames) {
  const auto is_masked = [&](const WebSocketFrame& frame) {
    return frame.mask.of(reader.bytes).find_first_not_of('\0') != Bytes::npos;
  };
  const bool needs_unmasking = std::ranges::any_of(frames, is_masked);
  if (frames.size() == 1 && !needs_unmasking) return reader.joined({frames[0].payload});
  const auto flags =
      static_cast<char>(frames[0].flags.of(reader.bytes)[0] | (frames.back().is_final ? 0x80 : 0));
  Wrapping one_frame{{frames[0].flags.begin, frames.back().payload.end},
                     [flags, key = Bytes(frames[0].mask.of(reader.bytes))](std::string_view payload) {
                       return write_frame(flags, key, payload);
                     }};
  std::vector<Span> pieces;
  Bytes unmasked;
  for (const WebSocketFrame& frame : frames) {
    pieces.push_back(frame.payload);
    if (needs_unmasking) unmasked += with_mask(frame.payload.of(reader.bytes), frame.mask.of(reader.bytes));
  }
  return needs_unmasking ? reader.decoded(std::move(one_frame), std::move(unmasked))
                         : reader.joined(std::move(pieces), std::move(one_frame));
}

/// A node for bytes that only say how the content is sent.
Node encoding_node(const Reader& part, Bytes key, Node::Cause follows, Bytes label) {
  Node node = part.node(Form::text, part.source.all(), std::move(key), Kind::encoding);
  node.follows = follows;
  node.meaning = meaning_of(std::nullopt, std::move(label));
  return node;
}

void add_headers(const Reader& reader, const Frames& frames, Message& message) {
  const WebSocketFrame& first = frames[0];
  const Bytes name = Bytes(opcode_name(first.opcode)) + (frames.back().is_final ? "" : ", unfinished");
  Node opcode = reader.node(Form::text, first.flags, "opcode");
  opcode.meaning = meaning_of(name, {}, 0x0f);
  opcode.leads = true;
  message.root.children.push_back(std::move(opcode));
  message.summary = opcode_name(first.opcode);
  std::vector<Span> headers;
  for (const WebSocketFrame& frame : frames) headers.push_back({frame.flags.begin, frame.payload.begin});
  message.root.children.push_back(encoding_node(reader.joined(std::move(headers)), "frames",
                                                Node::Cause::coding, count_of(frames.size(), "frame")));
  // A server must not mask, and a length must be as short as it can.
  const auto is_odd = [&](const WebSocketFrame& frame) {
    return !frame.is_shortest || (frame.mask.size() > 0) != reader.context.is_request;
  };
  if (const auto odd = std::ranges::find_if(frames, is_odd); odd != frames.end()) {
    message.root.children.emplace_back(reader.node(Form::text, odd->length, "framing")).meaning =
        meaning_of(odd->is_shortest ? "wrong mask bit" : "overlong length");
  }
  if (frames.size() == 1) {
    message.lengths.push_back(
        {&reader.source, first.length, first.payload, first.size, StatedLength::Spelling::websocket});
  }
}

/// Any code but "normal" and "going away" is a failure.
void add_close(const Reader& payload, Message& message) {
  const auto byte = [&](std::size_t at) { return static_cast<unsigned char>(payload.bytes[at]); };
  const int number = byte(0) << 8 | byte(1);
  const bool failed = number != 1000 && number != 1001;
  Node code = payload.node(Form::text, {0, 2}, "close code", failed ? Kind::error_code : Kind::value);
  code.meaning = meaning_of(std::to_string(number));
  code.leads = true;
  Node reason = payload.node(Form::text, {2, payload.bytes.size()}, "close reason",
                             failed ? Kind::error_text : Kind::value);
  message.status = message.code = payload.keep(std::to_string(number));
  message.verdict = payload.source.locate(code.span);
  message.outcome = failed ? Outcome::failure : Outcome::success;
  if (failed) message.reason = reason.raw();
  message.root.children.push_back(std::move(code));
  message.root.children.push_back(std::move(reason));
}

void add_payload(const Reader& payload, bool is_data, Message& message) {
  auto json = is_data ? read_inner_json(payload, payload.source.all(), message) : std::nullopt;
  const bool is_text = looks_like_text(payload.bytes);
  Node node = json ? std::move(*json)
                   : payload.node(is_text ? Form::text : Form::opaque, payload.source.all(), {},
                                  is_text ? Kind::value : Kind::bytes);
  node.key = "payload";
  if (json) {
    node.naming = Node::Naming::none;
    (payload.context.is_request ? note_json_request : note_json_reply)(message, node.children[0]);
  }
  message.root.children.push_back(std::move(node));
}

class WebSocketDissector : public Dissector {
 public:
  explicit WebSocketDissector(const Dialogue& dialogue) : handshake_(http_protocol.open(dialogue)) {}

  std::optional<Message> read_request(Reader& reader, std::size_t from) override {
    auto message = read_message(reader, from);
    return message ? std::move(message) : handshake_->read_request(reader, from);
  }

  std::optional<Message> read_reply(Reader& reader, std::size_t from) override {
    auto message = read_message(reader, from);
    if (message || !reader.bytes.substr(from).starts_with("HTTP/")) return message;
    return handshake_->read_reply(reader, from);
  }

 private:
  std::optional<Message> read_message(const Reader& reader, std::size_t from) {
    const auto first = frame_at(reader, from);
    if (!first || !reader.spend(4)) return std::nullopt;
    const Frames frames = frames_of_message(reader, *first);
    Message message{.root = reader.node(Form::parts, {from, frames.back().payload.end})};
    message.root.type = "WebSocket";
    message.unprompted = first->is_control();
    add_headers(reader, frames, message);
    const Reader coded = plain_payload(reader, frames);
    message.coded_body = &coded.source;
    const Reader payload = first->is_compressed && frames.back().is_final ? inflated(coded, message) : coded;
    message.body = &payload.source;
    if (first->opcode == Opcode::close && payload.bytes.size() >= 2) {
      add_close(payload, message);
    } else {
      add_payload(payload, !first->is_control(), message);
    }
    return message;
  }

  /// Under permessage-deflate. What cannot be expanded stays as it is.
  Reader inflated(const Reader& coded, Message& message) {
    std::size_t& left = coded.context.decoded_left;
    Expansion expansion = expand_message(coded.bytes, window_, left);
    left -= std::min(left, expansion.content.size());
    if (expansion.result != Expansion::Result::whole) return coded;
    window_ += expansion.content;
    window_.erase(0, window_.size() - std::min(window_.size(), deflate_window));
    Node encoding =
        encoding_node(coded, "compressed payload", Node::Cause::body, count_of(coded.bytes.size(), "byte"));
    encoding.implied = true;
    message.root.children.push_back(std::move(encoding));
    return coded.decoded({coded.source.all(), compress_message}, std::move(expansion.content));
  }

  std::unique_ptr<Dissector> handshake_;
  Bytes window_;
};

std::unique_ptr<Dissector> open(const Dialogue& dialogue) {
  return std::make_unique<WebSocketDissector>(dialogue);
}

}  // namespace

const Registration websocket_protocol{.name = "websocket",
                                      .title = "WebSocket",
                                      .open = open,
                                      .promises_replies = true,
                                      .falls_back_on_text = true};

}  // namespace wireprobe
