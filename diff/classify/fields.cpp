#include "diff/classify/fields.hpp"

#include "probe/model/ascii.hpp"
#include "probe/protocol/values.hpp"

namespace wireprobe::classify {
namespace {

/// Equal bytes can still differ in what they mean, as an entry of HPACK's table does.
bool is_same_node(const Node& left, const Node& right) {
  if (&left == &right) return true;
  if (left.source->raw(left.extent) != right.source->raw(right.extent)) return false;
  if (!left.meaning && !right.meaning) return true;
  if (left.is_leaf()) return right.is_leaf() && value_key(left) == value_key(right);
  return std::ranges::equal(left.children, right.children, is_same_node);
}

std::string_view gap_label(const Gap& gap, std::string_view text, const Message& message) {
  if (gap.role == Gap::Role::json_spacing) return message.spacing;
  if (text.empty()) return "none";
  if (text == "\r\n") return "CRLF";
  if (text == "\n") return "LF";
  if (text == "\r") return "CR";
  if (gap.role == Gap::Role::line_end) return text.substr(0, 8);
  return text == " " ? "a space" : text == "\t" ? "a tab" : "blanks";
}

/// The bytes of a node that are in no child, gap, name or value: its brackets, commas and counts.
std::optional<std::vector<Span>> framing_of(const Node& node) {
  std::vector<Span> known{node.name};
  if (node.is_leaf()) known.push_back(node.span);
  for (const Gap& gap : node.gaps) known.push_back(gap.span);
  for (const Node& child : node.children) {
    Span extent = child.extent;
    for (const Source* source = child.source; source != node.source; source = source->parent()) {
      if (source->parent() == nullptr) return std::nullopt;
      extent = source->in_parent(extent);
    }
    known.push_back(extent);
  }
  std::vector<Span> rest;
  std::size_t at = node.extent.begin;
  for (const Span span : joined_spans(std::move(known))) {
    if (span.begin > at && at < node.extent.end) rest.push_back({at, std::min(span.begin, node.extent.end)});
    at = std::max(at, span.end);
  }
  if (at < node.extent.end) rest.push_back({at, node.extent.end});
  return rest;
}

}  // namespace

bool is_present(const Field& field) { return field.node != nullptr; }

Fields present_in(Fields fields) {
  std::erase_if(fields, std::not_fn(is_present));
  return fields;
}

void FieldWalk::compare_messages(const Fields& roots) {
  path_.start(roots);
  compare(roots);
}

Partition FieldWalk::compare(const Fields& fields) {
  Partition together(fields.size(), 0);
  const auto is_like_first = [&](const Field& field) { return is_same_node(*field.node, *fields[0].node); };
  if (std::ranges::all_of(fields, is_like_first) || set_aside_hidden(fields)) return together;
  const auto type_of = [](const Field& field) { return std::pair{field.node->type, field.node->is_leaf()}; };
  if (all_alike(fields, type_of)) return compare_of_one_type(fields);
  const Partition types = partition_by(fields, type_of);
  compare_types(fields, types);
  for (const Fields& alike : split(fields, types)) {
    if (path_.is_at_root()) path_.start(alike);
    compare(alike);
  }
  return together;
}

void FieldWalk::compare_types(const Fields& fields, const Partition& types) {
  const bool differ_in_protocol = !all_alike(fields, [](const Field& field) {
    return field.message->title;
  }) && std::ranges::none_of(fields, [](const Field& field) { return field.node->type == ignored_type; });
  const bool is_wording =
      std::ranges::all_of(fields, [](const Field& field) { return field.node->kind == Kind::error_text; });
  const Kind kind = differ_in_protocol ? Kind::bytes : is_wording ? Kind::error_text : Kind::value;
  Point point = path_.point(kind, fields, types);
  if (differ_in_protocol) point.subject = point.topic = "format";
  for (std::size_t index = 0; index < fields.size(); ++index) {
    const auto& [sample, message, node] = fields[index];
    point.behaviours[index].variant = differ_in_protocol ? message->title : node->type;
    if (path_.is_at_root()) point.behaviours[index].marks = marks_of(*node->source, node->extent);
  }
  judge_.rule(point);
}

Partition FieldWalk::compare_of_one_type(const Fields& fields) {
  compare_gaps(fields);
  compare_framing(fields);
  switch (fields.front().node->form) {
    case Node::Form::parts:
    case Node::Form::members: compare_members(fields); break;
    case Node::Form::list:
    case Node::Form::words: compare_lists(fields); break;
    case Node::Form::text:
    case Node::Form::quoted:
    case Node::Form::escaped:
    case Node::Form::length:
    case Node::Form::opaque:
    case Node::Form::ignored: return compare_leaves(fields);
  }
  return Partition(fields.size(), 0);
}

bool FieldWalk::set_aside_hidden(const Fields& fields) {
  const auto hidden = std::ranges::find_if(
      fields, [&](const Field& field) { return is_present(field) && named_.hides(*field.node); });
  if (hidden == fields.end()) return false;
  const Partition texts = partition_by(fields, [](const Field& field) {
    return is_present(field) ? std::optional(field.node->source->raw(field.node->extent)) : std::nullopt;
  });
  judge_.set_aside(point_among(Kind::value, samples_of(fields), texts), named_.hiding(*hidden->node));
  // The rule names a header or a member, and not the line end after it.
  Fields named = present_in(fields);
  std::erase_if(named,
                [](const Field& field) { return !field.node->is_leaf() || field.node->name.size() == 0; });
  for (const Fields& alike : split_by(named, [](const Field& field) { return field.node->type; }))
    compare_gaps(alike);
  return true;
}

void FieldWalk::compare_gaps(const Fields& fields) {
  Fields having;
  for (std::size_t index = 0;; ++index) {
    having.clear();
    bool any_has_it = false;
    for (const Field& field : fields) {
      if (index >= field.node->gaps.size()) continue;
      any_has_it = true;
      const Span gap = field.node->gaps[index].span;
      if (!field.node->source->touches_ignored(gap) && field.node->source->covering(gap) == nullptr)
        having.push_back(field);
    }
    if (!any_has_it) return;
    const auto text_of = [&](const Field& field) {
      return field.node->source->raw(field.node->gaps[index].span);
    };
    if (all_alike(having, text_of)) continue;
    const Gap& gap = having.back().node->gaps[index];
    Point point = point_among(gap.role == Gap::Role::line_end ? Kind::line_ending : Kind::whitespace,
                              samples_of(having), partition_by(having, text_of));
    point.subject = gap_subject(gap, *having.front().message);
    for (std::size_t at = 0; at < having.size(); ++at) {
      const Node& node = *having[at].node;
      Behaviour& behaviour = point.behaviours[at];
      behaviour.variant = behaviour.label = gap_label(gap, text_of(having[at]), *having[at].message);
      behaviour.marks.add(*node.source, node.gaps[index].span);
    }
    style_.add(point);
  }
}

/// The safety net of one node. It does not depend on what was found or set aside elsewhere in the reply.
void FieldWalk::compare_framing(const Fields& fields) {
  std::vector<std::vector<Span>> spans;
  std::vector<Bytes> texts;
  // A count in the framing follows from the value.
  const bool has_one_size = all_alike(fields, [](const Field& field) { return field.node->span.size(); });
  for (const auto& [sample, message, node] : fields) {
    auto framing = framing_of(*node);
    const bool is_comparable = framing && node->children.size() == fields[0].node->children.size() &&
                               !node->meaning && !node->source->touches_ignored(node->extent);
    if (!is_comparable) return;
    Bytes& text = texts.emplace_back();
    for (const Span span : *framing) text += node->source->raw(span);
    if (!has_one_size || !node->is_leaf()) std::erase_if(text, is_alphanumeric);
    spans.push_back(std::move(*framing));
  }
  if (all_alike(texts, std::identity())) return;
  Point point = path_.point(Kind::bytes, fields, partition_by(texts, std::identity()));
  point.topic += point.topic.empty() ? "framing" : " framing";
  point.subject += point.subject.empty() ? "framing" : " framing";
  for (std::size_t index = 0; index < fields.size(); ++index) {
    Behaviour& behaviour = point.behaviours[index];
    behaviour.label = brief(texts[index]);
    behaviour.marks = {};
    for (const Span span : spans[index]) behaviour.marks.add(*fields[index].node->source, span);
  }
  judge_.rule(point);
}

}  // namespace wireprobe::classify
