#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "probe/model/probe.hpp"
#include "probe/protocol/source.hpp"

namespace wireprobe {

enum class Protocol { json, http, resp, text, binary };
constexpr auto names_of(Protocol /*tag*/) { return names("json", "http", "resp", "text", "binary"); }

/// A place for bytes that carry no meaning. It may be empty.
struct Gap {
  enum class Role { json_spacing, blanks, line_end };
  Span span;
  Role role = Role::blanks;
};

/// A part of a message, in the same terms for every format. Two nodes with the same type, gaps, name and
/// children (or value) have the same bytes, so comparing these leaves no difference out.
struct Node {
  enum class Form {
    parts,    ///< Children with keys, in an order that the format fixes.
    members,  ///< Children with keys, in an order that the server chose.
    list,     ///< Children without keys.
    words,    ///< The same, in a line of text.
    text,
    quoted,  ///< A JSON string.
    length,  ///< A count that is right, so that it differs only when what it counts does.
    opaque,
    ignored,  ///< All of it is matched by `ignore: bytes`.
  };
  /// What else must be alike before a difference in a node is a finding of its own.
  enum class Cause { none, body, page, framing, ending };

  const Source* source = nullptr;
  Form form = Form::text;
  Span span;                ///< The value.
  Span extent;              ///< The value with its name, its gaps and its framing.
  Kind kind = Kind::value;  ///< Of a difference in it.
  std::string_view type;    ///< Nodes are compared further only with those of their type.
  Bytes key;                ///< Unique among its siblings, and its step in a path: ".id", "header date".
  Span name;                ///< The key as written, if it is on the wire.
  Span count;               ///< In the reply: the field that gives its length, if there is one.
  bool leads = false;       ///< Its later siblings follow from it, as a text follows from a status code.
  bool implied = false;     ///< Whether it is there follows from a sibling.
  Cause follows = Cause::none;
  std::optional<Preset> hidden_by;
  std::vector<Gap> gaps;  ///< An index means the same place in every node of a type.
  std::vector<Node> children;

  bool is_leaf() const { return form >= Form::text; }
  std::string_view raw() const { return source->raw(span); }
};

constexpr std::string_view ignored_type = "ignored";

/// `malformed` is what stands where an HTTP response should.
enum class Outcome : char { success, other, failure, interim, malformed };

struct Message {
  Protocol format = Protocol::binary;
  Outcome outcome = Outcome::other;
  Node root;
  Span verdict;                  ///< The bytes that decide the outcome.
  std::string_view code;         ///< The status or error code, if it has one.
  std::string_view reason;       ///< The wording of a failure.
  std::string_view spacing;      ///< The name of its JSON's style.
  const Source* body = nullptr;  ///< Of an HTTP response.
  bool states_length = false;    ///< It has a Content-Length.
};

/// What one server sent on one connection in one step. Its messages' extents add up to its bytes.
struct Reply {
  std::vector<std::unique_ptr<Source>> sources;  ///< The first is the whole.
  std::vector<Message> messages;
  std::vector<std::size_t> per_datagram;  ///< How many of the messages each datagram holds.

  const Source& whole() const { return *sources.front(); }
};

/// What the script and the requests tell about how to read a reply.
struct Hints {
  std::optional<Protocol> protocol;
  bool http_request = false;
  bool head_request = false;  ///< A response may lack the body that it announces.
  bool resp_request = false;
  bool http_preset = false;
  bool error_pages_preset = false;
};

/// Beyond so many tokens, the rest of a reply is one opaque token. That bounds the memory.
constexpr std::size_t most_tokens = 100'000;
/// What is nested deeper is one opaque token. That bounds the stack.
constexpr std::size_t deepest_nesting = 64;

/// Never fails, and is linear. The reply refers to `entry.bytes`.
Reply tokenise(const Entry& entry, const Widths& widths, const Hints& hints, std::vector<Span> ignored = {});

}  // namespace wireprobe
