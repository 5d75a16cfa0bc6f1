#pragma once

#include <optional>

#include "probe/protocol/http/body.hpp"

namespace wireprobe {

struct HttpResponse {
  Message message;
  BodyFormat format;
  BodyFraming::State state = BodyFraming::State::whole;
  std::size_t missing = 0;  ///< See BodyFraming::missing.
};

/// The children of the root are the version, the status, the reason phrase, the headers and the body.
std::optional<HttpResponse> read_http_response(const Reader& reader, std::size_t from);

}  // namespace wireprobe
