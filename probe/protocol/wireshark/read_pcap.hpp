#pragma once

#include <string>
#include <vector>

#include "probe/model/server.hpp"

namespace wireprobe {

/// The TCP and UDP traffic in a file that a sniffer wrote.
struct Sniffed {
  struct Connection {
    Address server;
    bool datagrams = false;
    /// The file lacks its start, or some of its bytes. Its events stop where bytes are missing.
    bool is_incomplete = false;
  };
  struct Event {
    enum class Type { open, request, reply, client_fin, client_reset, server_end };

    Type type = Type::open;
    std::size_t conn = 0;  ///< Index into `connections`.
    Duration time{};       ///< Since the first packet.
    Bytes bytes;           ///< One datagram, or a stream's next bytes.
  };

  std::vector<Connection> connections;
  std::vector<Event> events;
};

/// Reads a pcap or pcapng file. TCP is put in order, and what was sent again is dropped. Where there is no
/// handshake to tell, the client is who sent first over UDP, and who has the higher port over TCP.
/// Throws Error if the file cannot be read or is damaged.
Sniffed read_packets(const std::string& path);

}  // namespace wireprobe
