#pragma once

#include <optional>
#include <span>

#include "probe/protocol/dialogue.hpp"
#include "probe/protocol/tree.hpp"

namespace wireprobe {

/// What is known around the bytes that are being read.
struct ReadContext {
  const Probe& probe;
  const Dialogue& dialogue;
  const DissectOptions& options;
  bool is_request = false;
  std::size_t turn = 0;    ///< Index into the dialogue's turns: the one in which the message starts.
  std::size_t offset = 0;  ///< For requests: where the source starts in Dialogue::sent.

  // For replies.
  std::span<const Message> requests;           ///< Those that were begun by the end of this turn.
  const Message* awaited = nullptr;            ///< The first of them that is still owed a reply.
  std::vector<std::string_view> requested_in;  ///< The protocols of `requests`.

  std::size_t tokens_left = most_tokens;
  std::size_t decoded_left = most_decoded_bytes;

  /// The preset, if the probe has it.
  std::optional<Preset> preset(Preset wanted) const;
  /// Whether the script names this protocol, or the client has spoken it.
  bool expects(std::string_view protocol) const;
  const Entry& entry() const { return *dialogue.turns[turn].entry; }
};

/// What a dissector reads from, and makes nodes with.
struct Reader {
  const Source& source;
  std::string_view bytes;  ///< The source, up to the end of the datagram in hand.
  ReadContext& context;
  Dissection& dissection;

  /// Call it for the nodes that a message needs. False if there are not that many left.
  bool spend(std::size_t tokens) const;
  Node node(Node::Form form, Span span, Bytes key = {}, Kind kind = Kind::value) const;
  /// The offset that lies `count` bytes on the wire after `from`, whatever names are masked between them.
  std::size_t skip(std::size_t from, std::size_t count) const;
  /// A view of the text that lasts as long as the dissection.
  std::string_view keep(Bytes text) const;

  /// A reader that stops at `end`.
  Reader until(std::size_t end) const;
  /// A reader for these pieces joined up.
  Reader joined(std::vector<Span> pieces, std::optional<Wrapping> wrapping = {}) const;
  /// A reader for what `coding.outer` decodes to.
  Reader decoded(Wrapping coding, Bytes content) const;
};

/// Bytes that nothing explains. They are compared as they are.
Message opaque_message(const Reader& reader, Span span);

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

/// For a leaf's `meaning`.
std::shared_ptr<const Meaning> meaning_of(std::optional<Bytes> value, Bytes label = {},
                                          std::uint64_t mask = 0);

}  // namespace wireprobe
