#include "probe/protocol/reply.hpp"

#include <algorithm>

#include "probe/protocol/reader.hpp"

namespace wireprobe {
namespace {

/// An attempt that fails may have read to the end, so only a few can be afforded.
constexpr int most_failed_attempts = 32;

class Splitter {
 public:
  explicit Splitter(Reader reader) : reader_(reader) {}

  void read_from(std::size_t at) {
    while (at < reader_.bytes.size()) {
      auto message = next(at);
      reader_.reply.messages.push_back(message ? std::move(*message) : rest(at));
      at = reader_.reply.messages.back().root.extent.end;
    }
  }

 private:
  bool allows(Protocol format) const { return reader_.hints.protocol.value_or(format) == format; }

  std::optional<Message> next(std::size_t at) {
    if (reader_.hints.protocol == Protocol::binary || !reader_.spend(2)) return std::nullopt;
    if (auto message = allows(Protocol::http) ? read_http(reader_, at) : std::nullopt) {
      expects_http_ = true;
      return message;
    }
    if (expects_http_) return std::nullopt;
    if (failed_attempts_ < most_failed_attempts) {
      if (auto message = allows(Protocol::json) ? read_json(reader_, at) : std::nullopt) return message;
      if (auto message = allows(Protocol::resp) ? read_resp(reader_, at) : std::nullopt) return message;
      if (std::string_view(" \t\r\n{[*%~>|$=!").find(reader_.bytes[at]) != Bytes::npos) ++failed_attempts_;
    }
    // Once a reply has begun as text, an odd line does not end that.
    in_text_ = in_text_ || looks_like_text(reader_.bytes.substr(at));
    return in_text_ ? read_line(reader_, at) : std::nullopt;
  }

  Message rest(std::size_t at) const {
    Message message{.outcome = expects_http_ ? Outcome::malformed : Outcome::other,
                    .root = reader_.node(Node::Form::opaque, {at, reader_.bytes.size()}, {}, Kind::bytes)};
    message.root.type = "opaque";
    return message;
  }

  Reader reader_;
  bool expects_http_ = reader_.hints.protocol ? allows(Protocol::http) : reader_.hints.http_request;
  bool in_text_ = reader_.hints.protocol == Protocol::text;
  int failed_attempts_ = 0;
};

/// Drops each item that lies in the same match as the one before it, since any two matches compare equal.
template <typename Item, typename NodeOf>
void collapse_matches(std::vector<Item>& items, NodeOf node_of) {
  const auto match = [&](Item& item) {
    const Node& node = node_of(item);
    return node.source->covering({node.name.size() > 0 ? node.name.begin : node.span.begin, node.span.end});
  };
  const auto same_match = [&](Item& first, Item& next) {
    if (match(first) == nullptr || match(first) != match(next)) return false;
    node_of(first).extent.end = node_of(next).extent.end;
    node_of(first).gaps.clear();
    return true;
  };
  items.erase(std::unique(items.begin(), items.end(), same_match), items.end());
}

void blank_ignored(Node& node) {
  const Source& source = *node.source;
  if (!node.hidden_by && source.touches_ignored(node.name)) {
    node.key = source.covering(node.name) != nullptr ? " (ignored)" : " " + source.blanked(node.name);
    node.name = source.covering(node.name) != nullptr ? node.name : Span{};
  }
  if (source.covering(node.span) != nullptr) {
    node.form = Node::Form::ignored;
    // RESP gives the type ahead of the value, where it may lie outside the match.
    const bool takes_type =
        node.name.size() > 0 || source.covering({node.extent.begin, node.span.end}) != nullptr;
    if (takes_type && !node.type.empty()) node.type = ignored_type;
    node.children.clear();
  }
  if (node.form != Node::Form::parts)
    collapse_matches(node.children, [](Node& child) -> Node& { return child; });
  for (Node& child : node.children) blank_ignored(child);
  if (node.form == Node::Form::members) number_duplicates(node.children);
}

void blank_ignored(Reply& reply) {
  collapse_matches(reply.messages, [](Message& message) -> Node& { return message.root; });
  for (Message& message : reply.messages) {
    blank_ignored(message.root);
    const bool is_undecided =
        message.verdict.size() > 0 && reply.whole().covering(message.verdict) != nullptr;
    if (is_undecided || message.root.type == ignored_type) message.outcome = Outcome::other;
  }
}

}  // namespace

Reply tokenise(const Entry& entry, const Widths& widths, const Hints& hints, std::vector<Span> ignored) {
  Reply reply;
  const Source& whole =
      *reply.sources.emplace_back(std::make_unique<Source>(entry.bytes, std::move(ignored)));
  std::size_t tokens_left = most_tokens;
  std::size_t done = 0;
  const auto read = [&](std::size_t size) {
    const std::size_t end = done + std::min(size, entry.bytes.size() - done);
    Splitter({whole, whole.raw({0, end}), widths, hints, reply, tokens_left}).read_from(done);
    done = end;
  };
  for (const std::size_t size : entry.datagrams) {
    const std::size_t before = reply.messages.size();
    read(size);
    reply.per_datagram.push_back(reply.messages.size() - before);
  }
  // One datagram says the same as a stream with its bytes.
  if (entry.datagrams.size() == 1 && done > 0) reply.per_datagram.clear();
  read(entry.bytes.size());
  if (!whole.ignored().empty()) blank_ignored(reply);
  return reply;
}

}  // namespace wireprobe
