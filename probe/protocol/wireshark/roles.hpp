#pragma once

#include "probe/protocol/wireshark/field.hpp"

// Wireshark says what a field is called, and not what it is for. Its titles and labels are regular enough to
// tell, for any protocol. A wrong guess changes the kind of a finding, and never hides one.

namespace wireprobe::wireshark {

/// "Return Code", "Error", "Status".
bool is_status(const Field& leaf);

/// A status that is no success, or a value that is labelled as a failure: "Granted QoS: Failure".
bool tells_of_failure(const Field& leaf);

/// "Error", "ERR Packet".
bool is_failure_type(std::string_view type);

/// In a failure: text that words it.
bool is_wording(const Field& leaf);

/// An id that one side made up, or the type of the message.
Node::Role role_of(const Field& leaf);

}  // namespace wireprobe::wireshark
