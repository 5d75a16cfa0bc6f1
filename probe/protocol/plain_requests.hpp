#pragma once

#include <vector>

#include "probe/protocol/binary/logins.hpp"
#include "probe/protocol/tree.hpp"

namespace wireprobe {

/// Changes, in order, after which the requests of one connection mean what they did, and each credential
/// stands plainly on the wire, where a `${NAME}` can replace it. WebSocket messages lose their compression
/// and get a key of zeros. An HTTP body that hides a credential loses its coding. For HTTP/2, see
/// plain_logins().
std::vector<Replacement> plain_requests(const Dissection& requests);

}  // namespace wireprobe
