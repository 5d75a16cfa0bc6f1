#pragma once

#include <span>

#include "probe/protocol/wireshark/field.hpp"

namespace wireprobe::wireshark {

/// Wireshark does not say which fields are lengths. This marks those that are named like one and also come
/// out right, and unexplained bytes that state the size of the field after them. Either test alone gives
/// false hits. The message must have all its bytes covered.
void mark_lengths(Field& message, std::string_view wire);

/// Whether bytes that no field explains state how many records follow them.
bool counts_records(std::string_view bytes, std::span<const Field> later);

}  // namespace wireprobe::wireshark
