#pragma once

#include "probe/protocol/tree.hpp"

namespace wireprobe {

/// Gives a request whose content is this JSON value its summary and, if it is JSON-RPC, its id.
void note_json_request(Message& request, Node& value);

/// Gives a JSON-RPC reply its id. A call that the server makes answers nothing.
void note_json_reply(Message& reply, Node& value);

}  // namespace wireprobe
