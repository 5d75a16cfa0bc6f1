#include "probe/promote/readers.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "probe/model/ascii.hpp"
#include "probe/model/regex.hpp"
#include "probe/model/text.hpp"

namespace wireprobe {
namespace {

using runtime::Texts;
using runtime::trim;

/// The length field that cuts a binary reply just where its dissector did.
Readings record_readings(const Sample& sample, const Reading& reply) {
  const auto& messages = sample.tree->messages;
  Readings readings;
  if (messages.empty() || is_text(sample.entry.bytes)) return readings;
  const auto is_cut_right = [&](const Reading& reading) {
    return std::ranges::equal(reading(sample).pieces, messages, {}, &Bytes::size,
                              [](const Message& each) { return each.root.extent.size(); });
  };
  // A header of nine bytes, as HTTP/2 has, leaves six that its length does not count.
  for (const double extra : {0, -4, -2, -5, 1, 2, 6, 12}) {
    for (const double offset : {0, 1, 2, 3, 4, 8}) {
      for (const char* spelling : {"u32be", "u24be", "u16be", "varint", "u32le", "u24le", "u16le"}) {
        const Reading reading = reply.then("records", {offset, spelling, extra});
        if (readings.size() < 4 && is_cut_right(reading)) readings.push_back(reading);
      }
    }
  }
  return readings;
}

/// Patterns whose group is `span` of the piece, told by what is around it and not by its content.
std::vector<std::string> context_patterns(std::string_view piece, Span span, Kind kind) {
  const std::string_view text = span.of(piece);
  const std::string_view before = piece.substr(0, span.begin);
  const auto none_of = [](std::string_view byte) { return fmt::format(R"([^\x{}]*)", to_hex(byte)); };
  if (kind == Kind::letter_case && text.size() <= 40) return {"(?i)" + Regex::quote(text)};
  std::vector<std::string> leads{before.size() <= 1 ? "^" + Regex::quote(before)
                                                    : Regex::quote(before.substr(before.size() - 1))};
  const std::string next = Regex::quote(piece.substr(span.end, 1));
  if (std::ranges::all_of(text, is_space)) {
    if (!text.empty() && is_line_end(text[0]) && !text.ends_with(' ') && text.size() <= 2)
      return {R"(\r\n?|\n)"};
    const bool follows_sign = before.empty() || std::string_view{",:[{"}.find(before.back()) != Bytes::npos;
    return {follows_sign ? leads[0] + R"((\s*))" : R"([^\s](\s*))" + (next.empty() ? "$" : next),
            leads[0] + R"((\s*))"};
  }
  if (!is_text(piece)) {
    // A string that ends in NUL often starts with a byte that says what it is.
    if (text.size() > 2 && text.back() == '\0')
      return {fmt::format(R"({}({}[^\x00]*\x00))", leads[0], Regex::quote(text.substr(0, 1)))};
    if (before.size() >= 2) leads.insert(leads.begin(), Regex::quote(before.substr(before.size() - 2)));
    for (std::string& lead : leads)
      lead += next == R"(\x00)" && is_text(text)
                  ? R"(([^\x00]*))"
                  : fmt::format(R"(([\s\S]{{{}}}))", std::min<std::size_t>(text.size(), 1000));
    return leads;
  }
  const Texts word =
      runtime::find_all(Bytes{before.substr(before.size() - std::min<std::size_t>(before.size(), 24))},
                        R"([A-Za-z]+[^A-Za-z\d]{1,4}$)");
  if (!word.empty()) leads.insert(leads.begin(), Regex::quote(word[0]));
  const bool is_word =
      std::ranges::all_of(text, is_alphanumeric) && (next.empty() || !is_alphanumeric(piece[span.end]));
  for (std::string& lead : leads)
    lead += "(" +
            (is_word        ? R"([A-Za-z\d]*)"
             : next.empty() ? R"([\s\S]*)"
                            : none_of(piece.substr(span.end, 1))) +
            ")";

  return leads;
}

}  // namespace

bool is_text(std::string_view bytes) {
  return std::ranges::none_of(bytes, [](char byte) { return byte >= 0 && byte < ' ' && !is_space(byte); }) &&
         is_utf8(bytes);
}

bool is_piece_of(const Node& node, const Bytes& piece) {
  const Bytes extent{node.source->raw(node.extent)};
  return piece == node.raw() || piece == extent ||
         (is_text(extent) && !trim(piece).empty() && trim(piece) == trim(extent));
}

Readings cuttings(const Sample& sample, const Reading& from, const Node* parent) {
  const bool is_inside_message = parent != nullptr;
  Readings readings;
  if (from.calls.empty() && sample.entry.datagrams.size() > 1)
    readings.push_back({Reading::Origin::datagrams});
  for (const char* method : is_inside_message
                                ? std::vector{"json_items", "resp_items"}
                                : std::vector{"http_responses", "json_values", "resp_values", "json_items"})
    readings.push_back(from.then(method));
  const bool is_websocket = std::ranges::count(sample.tree->messages, "websocket", &Message::protocol) > 0;
  if (from.calls.empty())
    append(readings, is_websocket ? Readings{from.then("websocket_frames")} : record_readings(sample, from));
  readings.push_back(from.then("lines"));
  if (from.calls.empty() && sample.entry.datagrams.size() == 1)
    readings.push_back({Reading::Origin::datagrams});
  if (!is_inside_message) return readings;
  for (const char* separators :
       parent->form == Node::Form::words ? std::vector{" \t"} : std::vector{";", ",", "?&#", " \t"})
    readings.push_back(from.then("parts", {separators}));
  return readings;
}

Readings takings(const Reading& from, const Node& node) {
  Readings readings;
  const Bytes name{node.source->raw(node.name)};
  if (name.empty()) {
    for (const char* method : {"http_status", "resp_text", "http_body"})
      readings.push_back(from.then(method));
    readings.push_back(readings.back().then("inflated"));
    // Either may be empty, so the bytes alone would not tell a body from a phrase.
    readings.insert(node.source->parent() == nullptr ? readings.begin() : readings.end(),
                    from.then("http_reason"));
    if (!from.calls.empty() && std::ranges::count(from.calls, "websocket_frames", &Method::name) > 0)
      readings.push_back(from.then("websocket_data"));
  } else if (name.starts_with('"')) {
    readings = {from.then("json_key", {runtime::json_decode(name)})};
  } else {
    readings = {from.then("http_header", {to_lower(name)})};
    for (const char* separators : {";", ",", "?&#", "\n"})
      readings.push_back(from.then("parts", {separators}).then("named", {name}));
  }
  return readings;
}

Readings narrowed(const Sample& sample, const Reading& outer, std::string_view piece, Span span, Kind kind) {
  Readings by_context;
  for (const std::string& pattern : context_patterns(piece, span, kind)) {
    const Reading all = outer.then("extract", {Pattern{pattern}});
    const Texts pieces = all(sample).pieces;
    const std::size_t earlier = runtime::find_all(Bytes{piece.substr(0, span.end + 1)}, pattern).size();

    for (const std::size_t at : {earlier - 1, earlier - 2, earlier}) {
      if (at < pieces.size() && pieces[at] == span.of(piece))
        by_context.push_back(all.then("nth", {number(at)}));
    }
  }
  const Readings by_offset{
      outer.then("bytes_at", {number(span.begin), number(span.size())}),
      outer.then("bytes_at", {number(span.begin) - number(piece.size()), number(span.size())})};
  const bool is_fixed = span.begin + span.size() == 1 || (!is_text(piece) && span.size() <= 4);
  if (span.size() > 0 && (is_fixed || !is_text(piece)))
    by_context.insert(is_fixed ? by_context.begin() : by_context.end(), by_offset.begin(), by_offset.end());
  return by_context;
}

}  // namespace wireprobe
