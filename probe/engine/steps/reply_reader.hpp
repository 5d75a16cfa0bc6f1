#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>

#include "probe/protocol/conversation.hpp"

namespace wireprobe {

/// What one connection brought in one step, before any masking.
struct Heard {
  std::string_view conn;
  std::string_view bytes;
  std::span<const std::size_t> reads;  ///< The lengths that make up `bytes`.
  Ending end = Ending::open;
};

/// Dissects raw replies while a probe is still running, for cookies and for `save` and `expect` by field.
class ReplyReader {
 public:
  ReplyReader(const Probe& probe, bool datagrams);

  /// Tell it all that is sent and heard, in order.
  void note_sent(std::string_view conn, std::string_view bytes);
  void note_heard(std::size_t step, const Heard& heard);

  /// What was last heard on a connection, as messages. It is valid until the next note.
  const Reply& reply(std::string_view conn);

 private:
  struct Conn {
    Bytes unanswered;  ///< What was sent since the last reply.
    Bytes asked;       ///< What was sent before the last reply, and after the one before that.
    Bytes heard;
    std::size_t step = 0;
    std::string protocol;
    std::optional<Reply> reply;
  };
  Conn& conn_named(std::string_view name);

  const Probe& probe_;
  bool datagrams_;
  /// Our own dissectors need only the request. Wireshark's need the whole dialogue, which is kept here.
  std::optional<Transcript> dialogue_;
  std::map<std::string, Conn, std::less<>> conns_;
};

}  // namespace wireprobe
