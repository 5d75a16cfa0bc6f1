#include "probe/promote/locate.hpp"

#include <algorithm>
#include <functional>

#include "diff/noise/pieces.hpp"
#include "probe/model/regex.hpp"
#include "probe/promote/readers.hpp"
#include "probe/protocol/values.hpp"

namespace wireprobe {
namespace {

using runtime::Texts;

constexpr std::size_t most_readings = 24;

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
      : sample_(sample), others_(others) {
    const auto fields = all_fields(*field.message);
    std::vector<const Node*> path;
    for (const Node* node = field.node; node != nullptr;
         node = std::ranges::find(fields, node, &FoundField::node)->parent)
      path.insert(path.begin(), node);
    for (const Node* node : path) {
      const Node* parent = parent_ = std::ranges::find(fields, node, &FoundField::node)->parent;
      // What has a name is never taken by its place.
      const bool is_item =
          parent == nullptr || parent->form == Node::Form::list || parent->form == Node::Form::words;
      has_place_ = is_item || (node == field.node && parent->form == Node::Form::parts);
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
      // A cookie is known by its own name as well as by its header's, even while it is the only one.
      const Bytes word = Found{{Bytes{node.raw().substr(0, 40)}}}.extract(R"(^[\w.-]*)").merged().pieces[0];
      if (!word.empty() && !node.is_leaf() && node.key.find(word, node.name.size()) != Bytes::npos &&
          node.name.size() > 0)
        found = {taken.then("having", {Pattern{"^" + Regex::quote(word) + "="}})};
      if (!found.empty() && found[0](sample_).pieces.size() != 1) found.clear();
      if (taken(sample_).pieces.size() == 1) found.push_back(taken);
      if (found.empty() || node.name.size() > 0) append(found, choices(taken, node));
      return found;
    }
    for (const char* separators : {";", ","}) {
      // A flag, such as a cookie's HttpOnly, is a name with no value.
      const Reading flag = from.then("parts", {separators}).then("named", {Bytes{node.raw().substr(0, 100)}});
      if (found.empty() && !has_place_ && node.is_leaf() && node.name.size() == 0 && flag(sample_).are(""))
        return {flag};
    }
    for (const Reading& cut : has_place_ ? cuttings(sample_, from, parent_) : Readings{}) {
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
  const Node* parent_ = nullptr;  ///< Of the node in hand.
  bool has_place_ = false;        ///< The node in hand may be taken by its place among its siblings.
};

}  // namespace

Readings readings_of(const Sample& sample, const FoundField& field, const Samples& others) {
  const Descent descent{sample, field, others};
  Readings readings = descent.levels.back().node == field.node ? descent.levels.back().readings : Readings{};
  std::erase_if(readings, [&](const Reading& each) {
    return field.node->is_leaf() && !each(sample).are(field.node->raw()) && !each(sample).are("");
  });
  return readings;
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

Readings readings_of_member(const Sample& sample, const FoundField& field, const Samples& others) {
  Descent descent{sample, field, others};
  Readings found;
  if (descent.levels.back().node == field.node) {
    std::ranges::copy_if(descent.levels.back().readings, std::back_inserter(found), [](const Reading& each) {
      return !each.calls.empty() && each.calls.back().name != "nth";
    });
    descent.levels.pop_back();
  }
  // In a binary message it is known by its tag, with the byte that ends the field before it, or by its
  // content.
  const Node& node = *field.node;
  std::vector<std::string_view> marks;
  if (node.is_leaf() && node.extent.begin > 0 && node.extent.begin < node.span.begin)
    marks = {node.source->raw({node.extent.begin - 1, node.span.begin})};
  if (node.extent.size() >= 2 && node.extent.size() <= 100) marks.push_back(node.source->raw(node.extent));
  append(marks, landmarks_of(node));
  for (const std::string_view mark : marks) {
    for (const Reading& holder : descent.levels.back().readings)
      found.push_back(holder.then("extract", {Pattern{Regex::quote(mark)}}));
  }
  std::erase_if(found, [&](const Reading& each) { return each(sample).are(); });
  return found;
}

Readings item_readings(const Sample& sample, const Reading& of_node, const Node* node) {
  std::vector<const Node*> items;
  for (const Message& message : sample.tree->messages) items.push_back(&message.root);
  if (node != nullptr) items.clear();
  for (std::size_t at = 0; node != nullptr && at < node->children.size(); ++at)
    items.push_back(&node->children[at]);
  Readings readings = cuttings(sample, of_node, node);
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
    if (text.size() >= 2 && text.find_first_not_of('\0') != Bytes::npos && text.size() <= 64 &&
        landmarks.size() < most_landmarks)
      landmarks.push_back(text);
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
