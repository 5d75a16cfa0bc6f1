#pragma once

#include "probe/protocol/reader.hpp"
#include "probe/protocol/wireshark/field.hpp"
#include "probe/protocol/wireshark/stream.hpp"

namespace wireprobe::wireshark {

/// Makes a message of the tree. `side` is what the PDU's offsets refer to, and the reader's source starts
/// `offset` masked bytes into it. Empty if the reader has too few nodes left.
std::optional<Message> message_of(const Pdu& pdu, const WireBytes& side, std::size_t offset, Reader& reader);

}  // namespace wireprobe::wireshark
