#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace wireprobe::wireshark {

/// The dissector that a connection starts with: `http2` for `grpc`, and otherwise the name itself.
std::string dissector_for(std::string_view protocol);

/// The table that tshark's `-d` and `-G decodes` know a transport by.
inline std::string_view port_table(bool datagrams) { return datagrams ? "udp.port" : "tcp.port"; }

/// Whether tshark said that it has no such dissector for a transport.
bool is_refusal(std::string_view complaints);

/// A message with the nearest of the names that tshark listed when it refused.
std::string unknown_dissector_advice(std::string_view protocol, std::string_view refusals);

/// The lowest port on which Wireshark reads the protocol without being told. Empty without tshark, too.
std::optional<std::uint16_t> usual_port(std::string_view protocol, bool datagrams);

}  // namespace wireprobe::wireshark
