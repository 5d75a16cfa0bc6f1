#include <fmt/format.h>

#include <set>

#include "diff/classify/fields.hpp"
#include "probe/model/text.hpp"
#include "probe/protocol/values.hpp"

namespace wireprobe::classify {
namespace {

using Form = Node::Form;

bool can_escape(const Node& leaf) { return leaf.form == Form::quoted || leaf.form == Form::escaped; }

/// What the noise policy reads of one node.
struct Value {
  std::string_view raw;
  std::optional<Bytes> decoded;  ///< Unless it is `raw`.
  std::size_t begin = 0;         ///< Of `raw` in the node's source.

  Value(const Node& node, Span Node::* part) : raw(node.source->raw(node.*part)), begin((node.*part).begin) {
    if (part == &Node::name) {
      if (raw.empty()) decoded = node.key;
    } else if (has_meaning(node) || can_escape(node) || node.source->touches_ignored(node.span)) {
      decoded = wireprobe::decoded(node);
    }
  }

  std::string_view text() const { return decoded ? *decoded : raw; }

  /// Where the text starts in the source, if it stands there as it is, in quotes or not.
  std::optional<std::size_t> offset() const {
    const std::size_t quote = raw.size() == text().size() + 2 ? 1 : 0;
    return raw.substr(quote, raw.size() - 2 * quote) == text() ? std::optional(begin + quote) : std::nullopt;
  }
};

/// Wireshark gives a short run of bytes, such as a random key, as a value that is shown in hex.
bool is_binary(const Field& leaf) {
  return is_opaque(leaf) ||
         (has_meaning(*leaf.node) && leaf.node->meaning->label == to_hex(*leaf.node->meaning->value));
}

/// Bytes with no name can only be ignored by their place.
Advice advice_by_place(const Node& node, const std::vector<Span>& marks) {
  constexpr std::size_t most_repeats = 1000;  // RE2 counts no further.
  const std::size_t begin = node.source->locate(node.span).begin + marks.front().begin;
  const std::size_t size = marks.back().end - marks.front().begin;
  if (std::max(begin, size) > most_repeats) return {};
  return {rule_as_yaml("bytes", fmt::format("(?s)^.{{{}}}(.{{{}}})", begin, size))};
}

/// Which characters a text escapes that it could have written as they are: `\/` and `\u00e9`, or `%7E`.
std::set<std::string_view> escapes_in(const Field& leaf) {
  const std::string_view raw = leaf.node->raw();
  const bool is_quoted = leaf.node->form == Form::quoted;
  std::set<std::string_view> escapes;
  for (auto at = raw.find(is_quoted ? '\\' : '%'); at != Bytes::npos; at = raw.find(raw[at], at + 2))
    escapes.insert(raw.substr(at, !is_quoted ? 3 : raw.substr(at).starts_with("\\u") ? 6 : 2));
  return escapes;
}

}  // namespace

void FieldWalk::compare_varying(const Fields& fields, Point point, Span Node::* part) {
  // A reply may hold a time from an earlier step, and each step since can have taken one `idle`.
  constexpr std::size_t most_idles = 25;
  const Site& site = judge_.site();
  const Node& first = *fields[0].node;
  std::vector<Value> values;
  values.reserve(fields.size());
  noise::VaryingField varying{.name = point.subject,
                              .is_text = part == &Node::name || std::ranges::none_of(fields, is_binary),
                              .is_binary_id = has_meaning(first) && first.role == Node::Role::id,
                              .sampling = judge_.sampling_of(point),
                              .slack = site.probe.settings.idle * std::min(site.step + 1, most_idles)};
  for (const Field& field : fields) {
    varying.values.push_back(values.emplace_back(*field.node, part).text());
    varying.clocks.push_back(site.samples[field.sample].entry->clock);
    varying.first_fields.push_back(site.samples[field.sample].first_fields);
  }
  const noise::Sifted sifted = noise::sift(varying);
  if (!varying.is_text && point.subject.empty())
    point.advice = [&] { return advice_by_place(first, sifted.instability.marks[0]); };
  judge_.rule_varying(point, sifted, [&](std::size_t index, const std::vector<Span>& spans) {
    const Node& node = *fields[index].node;
    const auto offset = values[index].offset();
    if (!offset) return marks_of(*node.source, node.*part);
    Marks marks;
    for (const Span span : spans) marks.add(*node.source, {*offset + span.begin, *offset + span.end});
    return marks;
  });
  if (part == &Node::span && can_escape(first) && !sifted.difference.differs()) compare_escapes(fields);
}

/// Random text has some escapes only now and then, so only those that a server always writes count.
void FieldWalk::compare_escapes(const Fields& leaves) {
  if (all_alike(leaves, escapes_in)) return;
  Point point = path_.point(Kind::escape, leaves, partition_by(leaves, escapes_in));
  point.topic = leaves[0].message->title;
  point.one_for_the_run = false;
  if (!judge_.varies(point)) judge_.rule(point);
}

}  // namespace wireprobe::classify
