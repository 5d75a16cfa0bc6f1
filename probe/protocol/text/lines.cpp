#include "probe/protocol/text/lines.hpp"

#include <algorithm>

#include "probe/model/ascii.hpp"
#include "probe/model/text.hpp"
#include "probe/protocol/echoes.hpp"
#include "probe/protocol/json/tree.hpp"

namespace wireprobe {
namespace {

using Form = Node::Form;

Span word_at(std::string_view bytes, Span rest) {
  const std::size_t begin = trimmed(bytes, rest).begin;
  return {begin,
          static_cast<std::size_t>(std::find_if(bytes.begin() + begin, bytes.begin() + rest.end, is_blank) -
                                   bytes.begin())};
}

/// As in SMTP and FTP: "250 text" or, on all but the last line, "250-text". A bare number is no status.
bool has_status(std::string_view line) {
  const std::size_t code = whole_number(line.substr(0, 3)).value_or(0);
  if (line.size() < 4 || code < 100 || code > 599) return false;
  return line[3] == ' ' || (line[3] == '-' && !whole_number(line.substr(4, 2)));
}

bool is_failure_word(std::string_view word) {
  if (word.starts_with('-')) word.remove_prefix(1);
  if (word.ends_with(':')) word.remove_suffix(1);
  if (word.ends_with("_ERROR") || word.starts_with("ERR_") || word.starts_with("ERROR_")) return true;
  return is_one_of(to_lower(word.substr(0, 16)), {"err", "error", "fail", "failed", "failure", "fatal"});
}

/// The word that makes a line a failure: the first or, after a tag as in IMAP, the second.
std::optional<Span> failure_word(std::string_view bytes, Span text) {
  const Span first = word_at(bytes, text);
  if (is_failure_word(first.of(bytes)) || is_one_of(first.of(bytes), {"BAD", "NAK", "NACK"})) return first;
  const Span second = word_at(bytes, {first.end, text.end});
  const bool has_wording = second.end < text.end;
  if (has_wording && first.of(bytes) == "NO") return first;
  if (has_wording && is_one_of(second.of(bytes), {"NO", "BAD", "ERR", "ERROR"})) return second;
  return std::nullopt;
}

/// The gaps of a line are its trailing blanks and its end.
Node line_node(const Reader& reader, Form form, const WireLine& line) {
  const std::size_t end = trimmed(reader.bytes, line.text).end;
  Node node = reader.node(form, {line.text.begin, end});
  node.type = "line";
  node.extent.end = line.end.end;
  node.gaps = {{{end, line.text.end}}, {line.end, Gap::Role::line_end}};
  return node;
}

/// The gap of a word is the blanks before it.
Node& add_word(const Reader& reader, Node& line, Span word, Bytes key = {}, Kind kind = Kind::value) {
  const std::size_t begin = line.children.empty() ? line.span.begin : line.children.back().span.end;
  Node& node = line.children.emplace_back(reader.node(Form::text, word, std::move(key), kind));
  node.extent.begin = begin;
  node.gaps = {{{begin, word.begin}}};
  return node;
}

/// The rest of the line as one word, if it is a JSON object, as in NATS's `INFO {"port":4222}`.
bool add_json(const Reader& reader, Message& line, Span rest) {
  rest = trimmed(reader.bytes, rest);
  if (line.root.children.empty() || !rest.of(reader.bytes).starts_with("{\"")) return false;
  auto json = read_inner_json(reader, rest, line);
  if (!json) return false;
  Node& word = add_word(reader, line.root, rest);
  word.form = Form::parts;
  word.type = "JSON word";
  word.children.push_back(std::move(*json));
  return true;
}

/// As in memcached's "VALUE key 0 5", the last word may give the length of what follows, up to a line end.
std::optional<StatedLength> counted_block(const Reader& reader, const Node& line) {
  const std::size_t begin = line.extent.end;
  if (line.children.size() < 2 || begin >= reader.bytes.size()) return std::nullopt;
  const auto count = plain_count(line.children.back().raw());
  const std::size_t end = count ? reader.skip(begin, *count) : 0;
  if (!count || end != line_at(reader.bytes, begin).text.end) return std::nullopt;
  return StatedLength{&reader.source, line.children.back().span, {begin, end}, *count};
}

Message read_words(const Reader& reader, const WireLine& line) {
  // One attempt at JSON for each of the first few words keeps this linear.
  constexpr std::size_t words_before_json = 4;
  Message message{.root = line_node(reader, Form::words, line)};
  Node& node = message.root;
  for (Span rest = node.span; rest.size() > 0;) {
    if (node.children.size() <= words_before_json && add_json(reader, message, rest)) break;
    const bool affordable = reader.spend(1);
    const Span word = affordable ? word_at(reader.bytes, rest) : trimmed(reader.bytes, rest);
    Node& added = add_word(reader, node, word, {}, affordable ? Kind::value : Kind::bytes);
    if (!affordable) added.form = Form::opaque;
    rest.begin = word.end;
  }
  if (const auto length = counted_block(reader, node)) {
    node.children.back().form = Form::length;
    message.lengths.push_back(*length);
  }
  return message;
}

/// A code, and the wording that follows from it.
Node read_failure(const Reader& reader, const WireLine& line, Span code) {
  Node node = line_node(reader, Form::parts, line);
  const Span tag = trimmed(reader.bytes, {node.span.begin, code.begin});
  if (tag.size() > 0) add_word(reader, node, tag, "tag");
  add_word(reader, node, code, "code", Kind::error_code).leads = true;
  add_word(reader, node, trimmed(reader.bytes, {code.end, node.span.end}), "text", Kind::error_text);
  return node;
}

/// The lines up to the one without a dash after the code are one message.
Message read_status(const Reader& reader, WireLine line) {
  const std::string_view bytes = reader.bytes;
  const Span first{line.text.begin, line.text.begin + 3};
  const bool failed = bytes[first.begin] >= '4';
  Message message{.outcome = failed ? Outcome::failure : Outcome::success,
                  .root = reader.node(Form::list, first, {}, failed ? Kind::error_text : Kind::value),
                  .verdict = first,
                  .code = first.of(bytes),
                  .status = first.of(bytes),
                  .reason = failed ? line.text.of(bytes).substr(4) : ""};
  message.root.type = "status";
  while (true) {
    const Span code{line.text.begin, line.text.begin + 3};
    const bool goes_on = bytes[code.end] == '-';
    Node node = line_node(reader, Form::parts, line);
    add_word(reader, node, code, "code", failed ? Kind::error_code : Kind::value).leads = true;
    // The dash follows from the number of lines.
    if (goes_on) add_word(reader, node, {code.end, code.end + 1}, "dash");
    const Span text = trimmed(bytes, {code.end + (goes_on ? 1 : 0), node.span.end});
    add_word(reader, node, text, "text", failed ? Kind::error_text : Kind::value);
    node.naming = Node::Naming::none;
    message.root.span.end = node.span.end;
    message.root.extent.end = node.extent.end;
    message.root.children.push_back(std::move(node));
    if (!goes_on) break;
    line = line_at(bytes, line.end.end);
    if (!has_status(line.text.of(bytes)) || !reader.spend(4)) break;
  }
  return message;
}

}  // namespace

Message read_reply_line(const Reader& reader, std::size_t from) {
  const WireLine line = line_at(reader.bytes, from);
  if (has_status(line.text.of(reader.bytes))) return read_status(reader, line);
  const auto code = failure_word(reader.bytes, line.text);
  if (!code) return read_words(reader, line);
  Message message{.outcome = Outcome::failure,
                  .root = read_failure(reader, line, *code),
                  .verdict = *code,
                  .code = code->of(reader.bytes)};
  message.reason = message.root.children.back().raw();
  return message;
}

Message read_command_line(const Reader& reader, std::size_t from, DataBlock data_block) {
  Message message = read_words(reader, line_at(reader.bytes, from));
  if (message.root.children.empty()) return message;
  name_by_command(message, message.root.children[0]);
  if (message.lengths.empty()) return message;
  if (data_block == DataBlock::never) {
    message.lengths.clear();
    message.root.children.back().form = Form::text;
    return message;
  }
  const WireLine block = line_at(reader.bytes, message.root.extent.end);
  Node data = line_node(reader, Form::text, block);
  data.span = block.text;
  data.gaps.erase(data.gaps.begin());
  data.key = "data";
  data.naming = Node::Naming::absolute;
  if (auto json = read_inner_json(reader, data.span, message)) {
    data.form = Form::parts;
    data.children.push_back(std::move(*json));
  }
  message.root.span.end = data.span.end;
  message.root.extent.end = data.extent.end;
  message.root.children.push_back(std::move(data));
  return message;
}

void name_by_command(Message& request, Node& first_word) {
  if (!is_plain_word(first_word.raw())) return;
  first_word.role = Node::Role::command;
  request.summary = request.name = to_upper(first_word.raw());
}

}  // namespace wireprobe
