#pragma once

#include "probe/protocol/wireshark/field.hpp"

namespace wireprobe::wireshark {

/// Puts a field among siblings, in order. Wireshark often has several fields on the same bytes. One that lies
/// inside a group, or inside bytes that were only named, goes in there. Otherwise the first one keeps them.
void add_field(std::vector<Field>& siblings, Field field);

/// Adds `unexplained` fields for the bytes, and the set bits, that no field of the message covers.
void cover_all_bytes(Field& message, std::string_view wire);

}  // namespace wireprobe::wireshark
