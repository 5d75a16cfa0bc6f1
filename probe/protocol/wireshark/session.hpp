#pragma once

#include <memory>

#include "probe/protocol/wireshark/field.hpp"
#include "probe/protocol/wireshark/stream.hpp"

namespace wireprobe::wireshark {

/// Of a longer stream, Wireshark reads only the start. That bounds time and memory.
constexpr std::size_t most_dissected_bytes = 2 << 20;

/// The messages that Wireshark's dissector `protocol` finds in a stream. One tshark stays running for each
/// protocol and recent results are kept, so only the first call is slow. Threads may call it side by side.
/// A dissector that Wireshark has only for the other transport gets the packets as that.
/// Throws Error, with advice, if tshark is missing, does not know the protocol, or dies.
std::shared_ptr<const Pdus> dissect_stream(std::string_view protocol, const Stream& stream);

}  // namespace wireprobe::wireshark
