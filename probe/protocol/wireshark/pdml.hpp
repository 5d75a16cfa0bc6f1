#pragma once

#include "probe/protocol/wireshark/field.hpp"

namespace wireprobe::wireshark {

struct PacketReading {
  std::size_t fields = 0;
  /// A protocol inside the packet that tshark left out, since `-J` did not name it.
  std::string filtered;
};

/// Reads what `tshark -T pdml` printed for the packet at `payload` of `wire`, and adds the messages that it
/// completes to `pdus`. A field is taken only if the bytes that it claims are really at its offset: those of
/// decoded buffers, such as an inflated body, have offsets that look right and are not.
/// Throws Error if the text is no PDML.
PacketReading read_packet(Bytes pdml, std::string_view wire, Span payload, bool is_datagram,
                          std::vector<Pdu>& pdus);

}  // namespace wireprobe::wireshark
