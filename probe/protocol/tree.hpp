#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "probe/model/probe.hpp"
#include "probe/protocol/source.hpp"

namespace wireprobe {

/// A place for bytes that carry no meaning. It may be empty.
struct Gap {
  enum class Role { json_spacing, blanks, line_end };
  Span span;
  Role role = Role::blanks;
};

/// How the children of a node are written, and what a difference in that is called.
struct ChildSyntax {
  std::string_view separator;           ///< What stands between their extents, such as "," or "&".
  std::string_view order_subject;       ///< "JSON key order", "HTTP header order".
  std::string_view names_subject;       ///< "JSON keys", "HTTP header names".
  Kind names_kind = Kind::letter_case;  ///< Of two spellings of one key.
  std::optional<Preset> hidden_by;      ///< It hides the order and the spelling of names.
  bool separates_first = false;  ///< The separator also comes before the first child, as in `; Path=/`.
};

/// For a leaf whose bytes do not read as its value: a binary number, a bit field, an entry of a table.
struct Meaning {
  std::optional<Bytes> value;  ///< Compared in place of the bytes, and exactly.
  Bytes label;                 ///< For people, if it says more than the value: "identifier rejected (2)".
  std::uint64_t mask = 0;      ///< For a bit field, its bits in the span, read as a big-endian number.
};

/// A part of a message, in the same terms for every protocol. Two nodes with the same type, gaps, name and
/// children (or value) have the same bytes, so comparing these leaves no difference out.
struct Node {
  enum class Form : char {
    parts,    ///< Children with keys, in an order that the protocol fixes.
    members,  ///< Children with keys, in an order that the sender chose.
    list,     ///< Children without keys.
    words,    ///< The same, in a line of text.
    text,
    quoted,   ///< A JSON string.
    escaped,  ///< As in a form or a query: "a+b%21".
    length,   ///< A count that is right, so that it differs only when what it counts does.
    opaque,
    ignored,  ///< All of it is matched by `ignore: bytes`.
  };
  /// What else must be alike before a difference in a node is a finding of its own.
  enum class Cause : char {
    none,
    body,     ///< The content, as for the bytes that it is compressed into.
    coding,   ///< The content as compressed, as for the sizes of its chunks.
    page,     ///< The error page, as for its Content-Type.
    framing,  ///< Whether there is a Content-Length, as for Transfer-Encoding.
    ending,   ///< Whether the connection closes, as for the header Connection.
  };
  enum class Role : char {
    none,
    command,  ///< What a request asks for: a method, a verb.
    chosen,   ///< A name that the client made up, such as a Redis key.
    id,       ///< It pairs a reply with its request.
    page,     ///< The phrase or the body of an HTTP error. All that differ in text are one "error page".
  };
  /// What a node adds to the name of its parent. See extend_name().
  enum class Naming : char {
    step,      ///< Its key, or its index.
    detail,    ///< The same, but not in a general name: `header vary[1]` is `header vary` in general.
    none,      ///< Nothing.
    dot,       ///< Nothing, except that a name with nothing else before it starts with a dot: `.[0]`.
    absolute,  ///< Its key is its whole name: `mqtt.conack.val`.
  };

  const Source* source = nullptr;
  Form form = Form::text;
  Span span;                ///< The value.
  Span extent;              ///< The value with its name, its gaps and its framing.
  Kind kind = Kind::value;  ///< Of a difference in it.
  std::string_view type;    ///< Nodes are compared further only with those of their type.
  Bytes key;                ///< Unique among its siblings, and its step in a name: ".id", "header date".
  Span name;                ///< The key as written, if it is on the wire.
  Span count;               ///< On the wire: the field that gives its length, if there is one.
  bool leads = false;       ///< Its later siblings follow from it, as a text follows from a status code.
  bool implied = false;     ///< Whether it is there follows from a sibling.
  Cause follows = Cause::none;
  Role role = Role::none;
  Naming naming = Naming::step;
  std::optional<Preset> hidden_by;
  const ChildSyntax* syntax = nullptr;  ///< Our own dissectors set it for all `members`.
  std::shared_ptr<const Meaning> meaning;
  std::vector<Gap> gaps;  ///< An index means the same place in every node of a type.
  std::vector<Node> children;

  bool is_leaf() const { return form >= Form::text; }
  std::string_view raw() const { return source->raw(span); }
};

constexpr std::string_view ignored_type = "ignored";

/// A number in a message that rightly states the size of a part of it.
struct StatedLength {
  /// `big_endian` and `little_endian` keep the field's width. `varint` is 7 bits a byte, low first.
  enum class Spelling { decimal, hex, big_endian, little_endian, varint, websocket };

  const Source* source = nullptr;  ///< Of both spans.
  Span field;
  Span covers;
  std::size_t value = 0;  ///< As stated. It may be off by a constant, as where a length counts itself.
  Spelling spelling = Spelling::decimal;
  bool counts_children = false;  ///< Of the node whose span is `covers`; else it counts bytes.

  /// The field's bytes for another value. Bits that do not fit are lost.
  Bytes spell(std::size_t other) const;
};

/// `malformed` is what stands where an HTTP response should.
enum class Outcome : char { success, other, failure, interim, malformed };

/// A request or a reply.
struct Message {
  std::string_view protocol;  ///< As a script names it: "http".
  std::string_view title;     ///< As a report names it: "HTTP".
  Outcome outcome = Outcome::other;
  Node root;
  bool wraps_first_child = false;  ///< The root is only framing, as around a line of JSON.
  std::vector<StatedLength> lengths;
  std::size_t step = 0;  ///< In which it starts.

  /// What its fields' names start with, where they have none of their own: the `ZSCORE` of `ZSCORE[0]`.
  Bytes name;
  /// In place of `name` where messages that are compared differ in that.
  Bytes fallback_name;
  /// Its point in a few words: "POST /login", "ZSCORE", "tools/call", "Publish Ack". It may be empty.
  Bytes summary;
  /// What pairs a reply with its request, as a JSON-RPC id does. Without one, they pair in order.
  Bytes id;
  /// The protocol that the sender speaks after this message, if that changes.
  std::string_view switches_to;

  // Requests only.
  bool owes_reply = false;  ///< The protocol promises an answer.
  Bytes withdraws;          ///< The id of an earlier request that it cancels, so that no answer is owed.
  /// On the wire, in order: what nearly every client sends and what rarely matters, such as a Host line.
  std::vector<Span> boilerplate;

  // Replies only.
  const Message* request = nullptr;    ///< What it answers, if that can be told.
  bool unprompted = false;             ///< It answers nothing: a notification, or more of an earlier reply.
  Span verdict;                        ///< On the wire: the bytes that decide the outcome.
  std::string_view code;               ///< The status or error code, if it has one.
  std::string_view status;             ///< The same, if the protocol numbers every reply: "404", "250".
  std::string_view reason;             ///< The wording of a failure.
  std::string_view spacing;            ///< The name of its JSON's style.
  const Source* body = nullptr;        ///< Its content, joined and decoded, if it has framing around that.
  const Source* coded_body = nullptr;  ///< The same, joined only.
  bool states_length = false;          ///< It has a Content-Length.

  /// The node whose children are its fields.
  const Node& top() const { return wraps_first_child && !root.children.empty() ? root.children[0] : root; }
};

/// Some bytes of one direction of a connection, as messages whose extents add up to them. Moving it leaves
/// its messages and nodes where they are.
struct Dissection {
  std::vector<std::unique_ptr<Source>> sources;  ///< The first is the whole.
  std::vector<Message> messages;
  std::vector<std::size_t> per_datagram;  ///< How many of the messages each datagram holds.
  /// What its views and pointers refer to, such as the requests of these replies.
  std::vector<std::shared_ptr<const void>> kept;

  const Source& whole() const { return *sources.front(); }
};

/// What one server sent on one connection in one step. It refers to the entry's bytes.
using Reply = Dissection;

/// Beyond so many nodes, the rest of a dissection is one opaque node. That bounds the memory.
constexpr std::size_t most_tokens = 100'000;
/// What is nested deeper is one opaque node. That bounds the stack.
constexpr std::size_t deepest_nesting = 64;
/// What the compressed parts of one dissection may expand to. Beyond it they stay opaque.
constexpr std::size_t most_decoded_bytes = 16 << 20;

}  // namespace wireprobe
