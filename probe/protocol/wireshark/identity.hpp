#pragma once

#include <pugixml.hpp>

#include "probe/protocol/wireshark/field.hpp"

// What pairs a record or a message with its like in another server's reply.

namespace wireprobe::wireshark {

/// "a.test A" for a DNS record, "Answers" for the heading above it. Empty for a group that is one of a kind.
Bytes identity_of(const Field& group);

/// By the fields near the top that are named like a type; else by its title; else the name of the protocol.
Bytes type_of(pugi::xml_node proto, const Field& root);

}  // namespace wireprobe::wireshark
