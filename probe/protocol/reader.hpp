#pragma once

#include <optional>

#include "probe/protocol/reply.hpp"

namespace wireprobe {

/// What the readers of the formats share while they work on one reply.
struct Reader {
  const Source& source;
  std::string_view bytes;  ///< The source, up to the end of the datagram in hand.
  const Widths& widths;
  const Hints& hints;
  Reply& reply;
  std::size_t& tokens_left;

  /// False if there are not that many left.
  bool spend(std::size_t tokens);
  Node node(Node::Form form, Span span, Bytes key = {}, Kind kind = Kind::value) const;
  /// A reader for these pieces joined up.
  Reader joined(std::vector<Span> pieces);
};

struct WireLine {
  Span text;
  Span end;  ///< LF and any CRs before it. Where the bytes run out first, the CRs or nothing.

  bool is_complete(std::string_view bytes) const { return end.of(bytes).ends_with('\n'); }
};
WireLine line_at(std::string_view bytes, std::size_t from);

/// Without the blanks at either end.
Span trimmed(std::string_view bytes, Span span);

/// Whether the start of these bytes reads as text.
bool looks_like_text(std::string_view bytes);

/// The number, if the text is the usual spelling of one: no sign, no leading zero.
std::optional<std::size_t> plain_count(std::string_view text);

/// Adds "#2", "#3" to keys that repeat.
void number_duplicates(std::vector<Node>& members);

// Each reads the message that starts at `from`, if one of its format does.
std::optional<Message> read_http(Reader& reader, std::size_t from);
std::optional<Message> read_json(Reader& reader, std::size_t from, bool known_to_fail = false);
std::optional<Message> read_resp(Reader& reader, std::size_t from);
std::optional<Message> read_line(Reader& reader, std::size_t from);

}  // namespace wireprobe
