#pragma once

#include "probe/protocol/binary/logins.hpp"

namespace wireprobe {

/// binary_logins(), for requests that start with HTTP/2's preface. A header that the client repeats by its
/// index is found once.
std::vector<Login> http2_logins(std::string_view requests);

}  // namespace wireprobe
