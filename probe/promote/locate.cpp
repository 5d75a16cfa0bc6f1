#include "probe/promote/locate.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "diff/noise/pieces.hpp"
#include "probe/model/ascii.hpp"
#include "probe/model/regex.hpp"
#include "probe/model/text.hpp"
#include "probe/protocol/values.hpp"

namespace wireprobe {
namespace {

using runtime::Texts;
using runtime::trim;

constexpr std::size_t most_readings = 24;

double number(std::size_t count) { return static_cast<double>(count); }

bool is_text(std::string_view bytes) {
  return std::ranges::none_of(bytes, [](char byte) { return byte >= 0 && byte < ' ' && !is_space(byte); }) &&
         is_utf8(bytes);
}

bool is_piece_of(const Node& node, const Bytes& piece) {
  const Bytes extent{node.source->raw(node.extent)};
  return piece == node.raw() || piece == extent ||
         (is_text(extent) && !trim(piece).empty() && trim(piece) == trim(extent));
}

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
  for (const char* spelling : {"u32be", "u24be", "u16be", "varint", "u32le", "u24le", "u16le"}) {
    for (const double offset : {0, 1, 2, 3, 4, 8}) {
      for (const double extra : {0, -4, -2, -5, 1, 2, 6, 12}) {
        const Reading reading = reply.then("records", {offset, spelling, extra});
        if (readings.size() < 4 && is_cut_right(reading)) readings.push_back(reading);
      }
    }
  }
  return readings;
}

/// The ways to cut a piece into several.
Readings cuttings(const Sample& sample, const Reading& from, bool is_inside_message) {
  Readings readings;
  if (from.calls.empty() && sample.entry.datagrams.size() > 1)
    readings.push_back({Reading::Origin::datagrams});
  for (const char* method : {"json_items", "resp_items", "http_responses", "json_values", "resp_values"})
    readings.push_back(from.then(method));
  const bool is_websocket = std::ranges::count(sample.tree->messages, "websocket", &Message::protocol) > 0;
  if (from.calls.empty())
    append(readings, is_websocket ? Readings{from.then("websocket_frames")} : record_readings(sample, from));
  readings.push_back(from.then("lines"));
  if (from.calls.empty() && sample.entry.datagrams.size() == 1)
    readings.push_back({Reading::Origin::datagrams});
  if (from.calls.empty() && !is_inside_message) return readings;
  for (const char* separators : {" \t", ";", ",", "?&#"})
    readings.push_back(from.then("parts", {separators}));
  return readings;
}

/// The ways to take a named or a fixed part out of a piece.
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

bool is_shuffled(const Reading& items, const Sample& sample, const Samples& others) {
  const Texts own = items(sample).pieces;
  return own.size() < 1000 && std::ranges::any_of(
                                  others,
                                  [&](const Sample& other) {
                                    const Texts theirs =
                                        other.server == sample.server ? items(other).pieces : own;
                                    return theirs != own && std::ranges::is_permutation(theirs, own);
                                  });
}

/// Follows the path from a reply down to one node.
class Descent {
 public:
  Descent(const Sample& sample, const FoundField& field, const Samples& others)
      : sample_(sample), others_(others), root_(&field.message->root) {
    const auto fields = all_fields(*field.message);
    std::vector<const Node*> path;
    for (const Node* node = field.node; node != nullptr;
         node = std::ranges::find(fields, node, &FoundField::node)->parent)
      path.insert(path.begin(), node);
    for (const Node* node : path) {
      // Some nodes have no reader, such as that which holds the headers; then the next starts from further
      // up.
      Readings found;
      for (auto level = levels.rbegin(); level != levels.rend() && found.empty(); ++level) {
        for (const Reading& from : level->readings) {
          if (found.size() < most_readings) append(found, step_to(*node, from));
        }
      }
      if (!found.empty()) levels.push_back({node, found});
    }
  }

  struct Level {
    const Node* node;  ///< Null for the reply.
    Readings readings;
  };
  std::vector<Level> levels{{nullptr, {Reading{}}}};

 private:
  Readings step_to(const Node& node, const Reading& from) const {
    const Texts here = from(sample_).pieces;
    Readings found;
    if (here.size() == 1 && (here[0] == node.raw() || (!node.is_leaf() && is_piece_of(node, here[0]))))
      found = {from};
    // Where another server sends more messages, even a lone one has to be picked out.
    if (!found.empty() && !from.calls.empty()) return found;
    const auto holds_node = [&](const Reading& reading) {
      return std::ranges::any_of(reading(sample_).pieces,
                                 [&](const Bytes& piece) { return is_piece_of(node, piece); });
    };
    for (const Reading& taken : takings(from, node)) {
      if (!found.empty() || !holds_node(taken)) continue;
      if (taken(sample_).pieces.size() == 1) found = {taken};
      if (found.empty() || node.name.size() > 0) append(found, choices(taken, node));
      return found;
    }
    for (const Reading& cut : cuttings(sample_, from, &node != root_)) {
      if (!holds_node(cut)) continue;
      for (const Reading& choice : choices(cut, node)) {
        const Reading inner = choice.then("resp_text");
        found.push_back(node.is_leaf() && inner(sample_).are(node.raw()) ? inner : choice);
      }
      if (cut.calls.empty() || cut.calls.back().name != "records") break;
    }
    return found;
  }

  /// The node among the items: by its place, by how it starts, or by a value in it.
  Readings choices(const Reading& items, const Node& node) const {
    Readings found;
    const auto by_place = [&](const Reading& some) {
      const Texts pieces = some(sample_).pieces;
      for (std::size_t at = 0, equals = 0; at < pieces.size() && equals < 4; ++at) {
        if (!is_piece_of(node, pieces[at])) continue;
        found.push_back(some.then("nth", {number(at)}));
        if (equals++ == 0) found.push_back(some.then("nth", {number(at) - number(pieces.size())}));
      }
    };
    const auto by_content = [&](const std::string& pattern) {
      const Reading some = items.then("having", {Pattern{pattern}});
      const Texts pieces = some(sample_).pieces;
      if (pieces.size() == 1 && is_piece_of(node, pieces[0])) found.push_back(some);
    };
    const std::string_view extent = node.source->raw(node.extent);
    const bool is_binary = !is_text(extent);
    const bool keeps_place = !is_shuffled(items, sample_, others_);
    const std::string start =
        "^" + Regex::quote(is_binary            ? extent.substr(0, 1)
                           : node.raw().empty() ? ""
                                                : noise::tokens_of(node.raw().substr(0, 40))[0]);
    if (is_binary) by_content(start);
    if (keeps_place) by_place(items);
    if (!is_binary) by_content(start + R"(\b)");
    if (is_binary && keeps_place) by_place(items.then("having", {Pattern{start}}));
    for (const std::string_view landmark : landmarks_of(node)) by_content(Regex::quote(landmark));
    return found;
  }

  const Sample& sample_;
  const Samples& others_;
  const Node* root_;
};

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

}  // namespace

Readings readings_of(const Sample& sample, const FoundField& field, const Samples& others) {
  const Descent descent{sample, field, others};
  return descent.levels.back().node == field.node ? descent.levels.back().readings : Readings{};
}

Readings readings_within(const Sample& sample, const Spot& spot, const Samples& others, Kind kind) {
  const Descent descent{sample, spot.field, others};
  Readings found;
  for (auto level = descent.levels.rbegin(); level != descent.levels.rend() && found.empty(); ++level) {
    const Source* outer = level->node != nullptr ? level->node->source : &sample.tree->whole();
    const Source* source = spot.field.node->source;
    Span span = spot.span;
    for (; source != outer && source != nullptr && source->decoded_source() != source;
         source = source->parent())
      span = source->in_parent(span);
    if (source != outer) break;  // Its bytes are coded in a way that a test cannot undo.
    for (const Reading& reading : level->readings) {
      const Bytes piece = reading(sample).pieces[0];
      const Span value = level->node != nullptr ? level->node->span : Span{};
      const std::size_t start = piece == outer->raw(value) || level->node == nullptr
                                    ? value.begin
                                    : outer->bytes().find(piece, level->node->extent.begin);
      if (span.begin < start || span.end > start + piece.size() || found.size() > most_readings) continue;
      append(found, narrowed(sample, reading, piece, {span.begin - start, span.end - start}, kind));
    }
  }
  return found;
}

Readings item_readings(const Sample& sample, const Reading& of_node, const Node* node) {
  std::vector<const Node*> items;
  for (const Message& message : sample.tree->messages) items.push_back(&message.root);
  if (node != nullptr) items.clear();
  for (std::size_t at = 0; node != nullptr && at < node->children.size(); ++at)
    items.push_back(&node->children[at]);
  Readings readings = cuttings(sample, of_node, node != nullptr);
  std::erase_if(readings, [&](const Reading& cut) {
    return !std::ranges::equal(items, cut(sample).pieces, [](const Node* item, const Bytes& piece) {
      return is_piece_of(*item, piece);
    });
  });
  return readings;
}

std::optional<Reading> reading_by_name(const Samples& samples, std::string_view name) {
  const auto first_field = [&](const Sample& sample) -> std::optional<FoundField> {
    for (const FoundField& field : find_fields(*sample.tree, name)) {
      if (field.message->outcome != Outcome::interim || field.message == &sample.tree->messages.back())
        return field;
    }
    return std::nullopt;
  };
  for (const Sample& sample : samples) {
    const auto field = first_field(sample);
    if (!field) continue;
    Readings readings = readings_of(sample, *field, samples);
    append(readings, readings_within(sample, {*field, field->node->span}, samples, Kind::value));
    for (Reading reading : readings) {
      if (field->node->form == Node::Form::quoted) reading = reading.then("json_text");
      const auto agrees = [&](const Sample& other) {
        const auto own = first_field(other);
        return !own || own->node->form != field->node->form ||
               reading(other).are(own->node->is_leaf() ? decoded(*own->node) : Bytes{own->node->raw()});
      };
      if (std::ranges::all_of(samples, agrees)) return reading;
    }
  }
  return std::nullopt;
}

std::vector<std::string_view> landmarks_of(const Node& node) {
  constexpr std::size_t most_landmarks = 8;
  std::vector<std::string_view> landmarks;
  const auto add = [&](std::string_view text) {
    if (text.size() >= 2 && text.size() <= 64 && landmarks.size() < most_landmarks) landmarks.push_back(text);
  };
  if (node.name.size() > 0)
    add(node.source->bytes().substr(node.name.begin,
                                    node.name.size() + (node.source->raw(node.name)[0] == '"' ? 0 : 1)));
  const std::function<void(const Node&)> add_values = [&](const Node& part) {
    if (part.is_leaf() && part.form != Node::Form::length) add(part.raw());
    std::ranges::for_each(part.children, add_values);
  };
  add_values(node);
  return landmarks;
}

}  // namespace wireprobe
