#pragma once

#include <optional>

#include "probe/protocol/reader.hpp"

namespace wireprobe {

/// All of the reader's bytes as Server-Sent Events: a list of events, with members such as `.event` and
/// `.data`. Data that is one line of JSON is opened.
std::optional<Node> read_events(const Reader& content, Message& message);

}  // namespace wireprobe
