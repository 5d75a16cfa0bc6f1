#pragma once

#include <string_view>

namespace wireprobe {

/// Wireshark's name for the protocol that a connection starts like, such as "mqtt"; or nothing. It needs no
/// tshark. It looks for signatures, since a dissector will read nearly any bytes as its own.
std::string_view well_known_protocol(std::string_view first_request, std::string_view first_reply,
                                     bool datagrams);

}  // namespace wireprobe
