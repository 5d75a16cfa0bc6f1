#include "probe/protocol/wireshark/wireshark.hpp"

#include <algorithm>

#include "probe/protocol/wireshark/messages.hpp"
#include "probe/protocol/wireshark/session.hpp"

namespace wireprobe {
namespace {

using namespace wireshark;

class WiresharkDissector final : public Dissector {
 public:
  explicit WiresharkDissector(const Dialogue& dialogue) : dialogue_(dialogue) {}

  std::optional<Message> read_request(Reader& reader, std::size_t from) override {
    dissect_once();
    return read(Sender::client, reader.context.offset, reader, from);
  }

  std::optional<Message> read_reply(Reader& reader, std::size_t from) override {
    dissect_once();
    return read(Sender::server, received_before_[reader.context.turn], reader, from);
  }

 private:
  void dissect_once() {
    if (pdus_) return;
    stream_ = {.datagrams = dialogue_.datagrams};
    received_before_ = {0};
    for (const Turn& turn : dialogue_.turns) {
      stream_.add(dialogue_, turn);
      received_before_.push_back(received_before_.back() + turn.entry->bytes.size());
    }
    pdus_ = dissect_stream(dialogue_.protocol, stream_);
  }

  /// The reader's source starts `offset` bytes into what the sender sent.
  std::optional<Message> read(Sender sender, std::size_t offset, Reader& reader, std::size_t from) const {
    const WireBytes& side = stream_.side(sender);
    const std::vector<Pdu>& pdus = (*pdus_)[static_cast<std::size_t>(sender)];
    const auto next = std::ranges::partition_point(pdus, [&](const Pdu& pdu) {
      const Span span = side.masked_span(pdu.root.span);
      return span.begin < offset + from || span.end <= offset + from;
    });
    if (next == pdus.end()) return std::nullopt;
    const Span span = side.masked_span(next->root.span);
    if (span.size() == 0 || span.end > offset + reader.bytes.size()) return std::nullopt;
    if (span.begin == offset + from) return message_of(*next, side, offset, reader);
    Message unexplained{
        .protocol = "binary",
        .title = "binary",
        .root = reader.node(Node::Form::opaque, {from, span.begin - offset}, {}, Kind::bytes)};
    unexplained.root.type = "opaque";
    return unexplained;
  }

  const Dialogue& dialogue_;
  Stream stream_;
  std::vector<std::size_t> received_before_;  ///< For each turn.
  std::shared_ptr<const Pdus> pdus_;
};

std::unique_ptr<Dissector> open_wireshark(const Dialogue& dialogue) {
  return std::make_unique<WiresharkDissector>(dialogue);
}

void check_dissector(std::string_view name) {
  Stream one_byte;
  one_byte.add(Sender::client, "?", {});
  dissect_stream(name, one_byte);
}

}  // namespace

const Registration wireshark_protocol{.title = "Wireshark", .open = open_wireshark, .check = check_dissector};

}  // namespace wireprobe
