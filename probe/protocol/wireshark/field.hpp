#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "probe/model/ascii.hpp"
#include "probe/protocol/binary/cursor.hpp"
#include "probe/protocol/tree.hpp"

namespace wireprobe::wireshark {

/// One of Wireshark's fields, placed on the bytes of one side of a stream. Siblings are in order and do not
/// overlap, except that bit fields share their bytes.
struct Field {
  enum class Sort {
    group,
    number,
    bits,
    text,         ///< It stands on the wire as it reads, at `inner`.
    coded,        ///< It reads otherwise: an address, a compressed DNS name, an HPACK header.
    bytes,        ///< Wireshark names it, and says no more.
    unexplained,  ///< No field covers it. Its title says where it is: "before", "tag", "rest" or "other
                  ///< bits".
  };
  /// For a number that rightly states a size.
  struct Length {
    std::optional<Span> covers;  ///< Empty for a count of items, and for a 0 that counts nothing there.
    StatedLength::Spelling spelling = StatedLength::Spelling::big_endian;
  };

  Sort sort = Sort::group;
  Span span;
  Span inner;            ///< Of text: without a tag before it or a NUL after it.
  std::string name;      ///< "mqtt.conack.val". Empty for a heading, such as "Answers".
  std::string title;     ///< "Return Code".
  Bytes value;           ///< "2".
  Bytes label;           ///< "Connection Refused: identifier rejected (2)".
  Bytes identity;        ///< Which of its like it is: the name of a header, or of a record and its type.
  std::string own_name;  ///< A name that says that too, if Wireshark has one: "http2.headers.status".
  std::uint64_t mask = 0;
  std::optional<std::uint64_t> number;
  std::optional<Length> length;
  std::vector<Field> children;
};

/// A message, as Wireshark delimits it.
struct Pdu {
  Field root;
  Bytes type;  ///< "Publish Ack", "Parameter status".
};

/// The messages of the client and of the server, in order. There may be bytes between them.
using Pdus = std::array<std::vector<Pdu>, 2>;

/// What follows the last dot: "val".
inline std::string_view last_part(std::string_view name) { return name.substr(name.rfind('.') + 1); }

/// What follows the last dot or underscore: the "len" of "mqtt.topic_len".
inline std::string_view last_word(std::string_view name) { return name.substr(name.find_last_of("._") + 1); }

/// Whether the field, near the top of a message, says what the message is.
inline bool is_type_field(std::string_view name) {
  return is_one_of(last_part(name), {"type", "msgtype", "msg_type", "message_type", "opcode", "command",
                                     "cmd", "class", "method", "api_key", "response_code"});
}

}  // namespace wireprobe::wireshark
