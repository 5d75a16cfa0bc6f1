#include "probe/protocol/http/events.hpp"

#include <algorithm>

#include "probe/protocol/json/syntax.hpp"
#include "probe/protocol/json/tree.hpp"

namespace wireprobe {
namespace {

using Form = Node::Form;

constexpr ChildSyntax event_syntax{"", "event field order", "event field names"};

/// `name: value`, where one space after the colon is no part of the value. A comment has no name.
Node read_event_field(const Reader& content, const WireLine& line, Message& message) {
  const std::string_view text = line.text.of(content.bytes);
  const std::size_t colon = std::min(text.find(':'), text.size());
  const std::size_t after_colon = std::min(line.text.begin + colon + 1, line.text.end);
  const bool has_space = after_colon < line.text.end && content.bytes[after_colon] == ' ';
  const Span value{after_colon + (has_space ? 1 : 0), line.text.end};
  Node field =
      content.node(Form::text, value, colon == 0 ? " comment" : json_path_step(text.substr(0, colon)));
  field.type = colon < text.size() ? "text" : "no value";
  field.extent = {line.text.begin, line.end.end};
  field.gaps = {{{after_colon, value.begin}}, {line.end, Gap::Role::line_end}};
  if (auto json = field.key == ".data" ? read_inner_json(content, value, message) : std::nullopt) {
    field.form = Form::parts;
    field.children.push_back(std::move(*json));
  }
  return field;
}

}  // namespace

std::optional<Node> read_events(const Reader& content, Message& message) {
  Node events = content.node(Form::list, content.source.all());
  events.type = "events";
  bool is_in_event = false;
  for (std::size_t at = 0; at < content.bytes.size();) {
    if (!content.spend(2)) return std::nullopt;
    if (!is_in_event)
      events.children.emplace_back(content.node(Form::members, {at, at})).syntax = &event_syntax;
    Node& event = events.children.back();
    const WireLine line = line_at(content.bytes, at);
    is_in_event = line.text.size() > 0;
    event.type = is_in_event ? "unfinished event" : "event";
    if (is_in_event) {
      event.children.push_back(read_event_field(content, line, message));
      event.span.end = line.text.end;
    } else {
      event.gaps = {{line.end, Gap::Role::line_end}};
    }
    at = event.extent.end = line.end.end;
  }
  for (Node& event : events.children) number_duplicates(event.children);
  return events;
}

}  // namespace wireprobe
