#pragma once

#include <array>
#include <vector>

#include "probe/protocol/dialogue.hpp"

namespace wireprobe::wireshark {

enum class Sender { client, server };

constexpr std::size_t largest_segment = 32'000;

/// What one side sent on one connection, at the size that it had on the wire. Each masked name, such as
/// `${PORT}`, is replaced by a stand-in as wide as its value was, so that lengths hold and secrets stay out.
class WireBytes {
 public:
  /// Returns where the bytes now lie.
  Span append(std::string_view masked, const Widths& widths);

  std::string_view bytes() const { return bytes_; }
  /// The same place in all the masked bytes that were appended. A place inside a stand-in is its name's end.
  std::size_t masked_offset(std::size_t offset) const;
  Span masked_span(Span span) const { return {masked_offset(span.begin), masked_offset(span.end)}; }
  bool touches_stand_in(Span span) const;

 private:
  struct StandIn {
    Span wire;
    std::size_t masked_end = 0;
  };
  Bytes bytes_;
  std::size_t masked_size_ = 0;
  std::vector<StandIn> stand_ins_;
};

/// One connection, as a sniffer would have seen it.
struct Stream {
  struct Packet {
    Sender sender = Sender::client;
    Span payload;
  };

  bool datagrams = false;
  std::array<WireBytes, 2> sides;
  std::vector<Packet> packets;

  const WireBytes& side(Sender sender) const { return sides[static_cast<std::size_t>(sender)]; }
  std::string_view payload(const Packet& packet) const {
    return packet.payload.of(side(packet.sender).bytes());
  }

  /// Adds one datagram, or as many TCP segments as the bytes need.
  void add(Sender sender, std::string_view masked, const Widths& widths);
  /// Adds what the client sent, and then what the server did.
  void add(const Dialogue& dialogue, const Turn& turn);
};

}  // namespace wireprobe::wireshark
