#pragma once

#include "probe/protocol/http/framing.hpp"

namespace wireprobe {

/// Whether a header tells about the body, as Content-Type does.
bool describes_body(const Node& header);

/// Marks what `preset: http` hides, if the probe has it.
void mark_http_preset(const ReadContext& context, std::string_view version, Node& headers);

/// Marks what `preset: http-error-pages` hides of an error response, if the probe has it. It hides a page
/// only if a client can tell where that ends. Else the response gains a node `framing` that says why not.
void mark_error_page(const Reader& reader, BodyFraming::State state, Message& response);

}  // namespace wireprobe
