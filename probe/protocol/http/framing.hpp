#pragma once

#include <optional>
#include <vector>

#include "probe/protocol/reader.hpp"

namespace wireprobe {

/// Where a body lies, and how sure that is.
struct BodyFraming {
  enum class State {
    whole,          ///< It ends where its length or its last chunk says.
    until_close,    ///< Nothing states its end.
    too_short,      ///< Content-Length announces more.
    more_chunks,    ///< The bytes end between two chunks.
    broken_chunks,  ///< So it is all the rest, as it stands.
  };

  State state = State::whole;
  std::vector<Span> pieces;  ///< At least one.
  std::optional<Wrapping> wrapping;
  Span count;  ///< The field that gives its length.
  std::size_t end = 0;
  std::size_t missing = 0;  ///< If it is too short, by how many bytes.
  std::vector<Node> nodes;  ///< The sizes, line ends and trailers of its chunks.

  /// All from `begin` on.
  static BodyFraming the_rest(const Reader& reader, std::size_t begin, State state);
  /// As much of the span as there is.
  static BodyFraming counted(const Reader& reader, Span body);
  /// No body.
  static BodyFraming none(std::size_t begin);
};

/// By Transfer-Encoding, or else by Content-Length, which then becomes a length of the message.
BodyFraming frame_body(const Reader& reader, Node& headers, std::size_t begin, Message& message);

BodyFraming frame_chunks(const Reader& reader, std::size_t begin);

}  // namespace wireprobe
