#include "probe/protocol/wireshark/session.hpp"

#include <fmt/format.h>

#include <map>
#include <mutex>
#include <unordered_map>
#include <utility>

#include "probe/model/text.hpp"
#include "probe/protocol/wireshark/dissector_names.hpp"
#include "probe/protocol/wireshark/lengths.hpp"
#include "probe/protocol/wireshark/nesting.hpp"
#include "probe/protocol/wireshark/pcapng.hpp"
#include "probe/protocol/wireshark/pdml.hpp"
#include "probe/protocol/wireshark/tshark.hpp"

namespace wireprobe::wireshark {
namespace {

/// tshark never forgets a stream, so it is replaced when it holds about so much.
constexpr std::size_t most_held_bytes = 128 << 20;
constexpr std::size_t held_for_a_packet = 2048;
constexpr std::size_t most_cached_bytes = 64 << 20;

/// Equal just for equal streams.
Bytes key_of(const Stream& stream) {
  Bytes key;
  for (const Stream::Packet& packet : stream.packets) {
    if (key.size() > 2 * most_dissected_bytes) break;
    key += fmt::format("{}{}:", packet.sender == Sender::client ? '>' : '<', packet.payload.size());
    key += stream.payload(packet);
  }
  return key;
}

/// One dissector over one transport.
class Session {
 public:
  Session(std::string_view protocol, bool datagrams)
      : protocol_(protocol), datagrams_(datagrams), shown_(dissector_for(protocol) + " tcp.segments") {}

  /// What tshark said, if it has no such dissector for this transport.
  const std::string& refusal() const { return refusal_; }

  /// Null after a refusal.
  std::shared_ptr<const Pdus> dissect(const Stream& stream) {
    Bytes key = key_of(stream);
    const std::lock_guard lock(mutex_);
    if (const auto known = cache_.find(key); known != cache_.end()) return known->second;
    std::size_t fields = 0;
    std::optional<Pdus> pdus;
    while (!pdus && refusal_.empty()) pdus = read(stream, fields);
    if (!pdus) return nullptr;
    for (const Sender sender : {Sender::client, Sender::server}) {
      for (Pdu& pdu : (*pdus)[static_cast<std::size_t>(sender)]) {
        cover_all_bytes(pdu.root, stream.side(sender).bytes());
        mark_lengths(pdu.root, stream.side(sender).bytes());
      }
    }
    cached_bytes_ += 2 * key.size() + 2 * fields * sizeof(Field) + sizeof(Pdus);
    if (cached_bytes_ > most_cached_bytes) {
      cache_.clear();
      cached_bytes_ = 0;
    }
    return cache_[std::move(key)] = std::make_shared<const Pdus>(std::move(*pdus));
  }

 private:
  /// Empty if tshark must start again, to show one more protocol. To show them all makes five times the XML.
  std::optional<Pdus> read(const Stream& stream, std::size_t& fields) {
    Bytes input;
    if (!tshark_ || held_bytes_ > most_held_bytes) input = start();
    PacketWriter writer({.number = streams_++, .server_port = neutral_port, .datagrams = datagrams_});
    Pdus pdus;
    std::size_t bytes = 0;
    for (const Stream::Packet& packet : stream.packets) {
      bytes += packet.payload.size();
      if (bytes > most_dissected_bytes || fields > most_tokens) break;
      held_bytes_ += 4 * packet.payload.size() + held_for_a_packet;
      input += writer.data(packet.sender, stream.payload(packet));
      auto pdml = tshark_->ask(std::exchange(input, {}), "</packet>");
      if (!pdml) {
        note_refusal_or_throw();
        return std::nullopt;
      }
      const PacketReading reading =
          read_packet(std::move(*pdml), stream.side(packet.sender).bytes(), packet.payload, datagrams_,
                      pdus[static_cast<std::size_t>(packet.sender)]);
      fields += reading.fields;
      if (reading.filtered.empty()) continue;
      if (shown_.ends_with(" " + reading.filtered))
        throw Error("tshark does not show " + printable(reading.filtered));
      shown_ += " " + reading.filtered;
      tshark_.reset();
      fields = 0;
      return std::nullopt;
    }
    if (!input.empty()) tshark_.reset();
    return pdus;
  }

  /// Returns what it must be given first.
  Bytes start() {
    const std::string rule =
        fmt::format("{}=={},{}", port_table(datagrams_), neutral_port, dissector_for(protocol_));
    tshark_.emplace(std::vector<std::string>{"-n", "-l", "-r", "-", "-T", "pdml", "-d", rule, "-J", shown_});
    held_bytes_ = 0;
    streams_ = 0;
    return pcapng_header();
  }

  void note_refusal_or_throw() {
    const std::string complaints = tshark_->complaints();
    const std::string failure = tshark_->failure();
    tshark_.reset();
    if (is_refusal(complaints)) {
      refusal_ = complaints;
      return;
    }
    throw Error(
        fmt::format("tshark {} while reading {}. To compare plain bytes instead, use `protocol: binary`{}{}",
                    failure, printable(protocol_), complaints.empty() ? "" : ". It said:\n",
                    printable(complaints.substr(0, 1000))));
  }

  std::string protocol_;
  bool datagrams_;
  std::string shown_;  ///< For `-J`.

  std::mutex mutex_;
  std::string refusal_;
  std::optional<Tshark> tshark_;
  std::uint32_t streams_ = 0;
  std::size_t held_bytes_ = 0;
  std::unordered_map<Bytes, std::shared_ptr<const Pdus>> cache_;
  std::size_t cached_bytes_ = 0;
};

Session& session_for(std::string_view protocol, bool datagrams) {
  static std::mutex mutex;
  static std::map<std::pair<std::string, bool>, Session> sessions;
  const std::lock_guard lock(mutex);
  return sessions.try_emplace({std::string(protocol), datagrams}, protocol, datagrams).first->second;
}

}  // namespace

std::shared_ptr<const Pdus> dissect_stream(std::string_view protocol, const Stream& stream) {
  if (stream.packets.empty()) return std::make_shared<const Pdus>();
  std::string refusals;
  for (const bool datagrams : {stream.datagrams, !stream.datagrams}) {
    Session& session = session_for(protocol, datagrams);
    if (auto pdus = session.dissect(stream)) return pdus;
    refusals += session.refusal() + "\n";
  }
  throw Error(unknown_dissector_advice(protocol, refusals));
}

}  // namespace wireprobe::wireshark
