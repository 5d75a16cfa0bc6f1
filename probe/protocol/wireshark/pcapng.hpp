#pragma once

#include <array>
#include <chrono>
#include <cstdint>

#include "probe/protocol/wireshark/stream.hpp"

namespace wireprobe::wireshark {

/// Unassigned, so that no dissector claims it.
constexpr std::uint16_t neutral_port = 47'019;

/// The start of a pcapng file of IPv4 packets. An empty list of names gives one nameless interface.
Bytes pcapng_header(const std::vector<std::string>& interfaces = {});

/// Writes the packets of one connection as pcapng blocks. Wireshark passes over a connection that repeats
/// another's addresses, so each in a file needs a `number` of its own.
class PacketWriter {
 public:
  struct Route {
    std::uint32_t number = 0;
    std::uint32_t interface = 0;  ///< Also decides the server's address.
    std::uint16_t server_port = 0;
    bool datagrams = false;
  };
  enum class Signal { syn, ack, fin, reset };

  explicit PacketWriter(Route route) : route_(route) {}

  /// For the packets that follow.
  void set_time(std::chrono::microseconds time) { time_ = time; }
  void set_comment(std::string comment) { comment_ = std::move(comment); }

  /// The payload must fit in an IP packet, as that of a Stream::Packet does.
  Bytes data(Sender sender, std::string_view payload);
  /// TCP only.
  Bytes signal(Sender sender, Signal signal);

 private:
  Bytes packet(Sender sender, std::uint8_t tcp_flags, std::string_view payload);

  Route route_;
  std::array<std::uint32_t, 2> sequence_{};
  std::chrono::microseconds time_{};
  std::string comment_;
};

}  // namespace wireprobe::wireshark
