#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "diff/classify/binary.hpp"
#include "diff/classify/dated.hpp"
#include "diff/classify/fields.hpp"
#include "diff/noise/pieces.hpp"
#include "probe/model/ascii.hpp"
#include "probe/model/text.hpp"
#include "probe/protocol/values.hpp"

namespace wireprobe::classify {
namespace {

using Form = Node::Form;

Bytes spelling_of(const Field& leaf) { return spelling_key(*leaf.node); }

std::string_view number_style(std::string_view number) {
  if (std::ranges::none_of(number, is_digit)) return "word";
  if (number.find_first_of("eE") != Bytes::npos) return "exponent";
  return number.find('.') != Bytes::npos ? "fraction" : "integer";
}

Partition groups_by_value(const Fields& leaves) {
  if (std::ranges::any_of(leaves, is_opaque)) return partition_by(leaves, spelling_of);
  // A length that is right is like any other that is right, unless a wrong one reads the same.
  const auto is_only_right = [&](const Node& node) {
    return node.form == Form::length && std::ranges::none_of(leaves, [&](const Field& other) {
             return other.node->form != Form::length && other.node->raw() == node.raw();
           });
  };
  return partition_by(
      leaves, [&](const Field& leaf) { return is_only_right(*leaf.node) ? "Right" : value_key(*leaf.node); });
}

Bytes sorted_tokens(const Field& leaf) {
  const Bytes text = decoded(*leaf.node);
  auto tokens = noise::tokens_of(text);
  std::ranges::sort(tokens);
  return fmt::format("{}", fmt::join(tokens, "\n"));
}

}  // namespace

Partition FieldWalk::compare_leaves(const Fields& leaves) {
  Partition together(leaves.size(), 0);
  const Partition values = groups_by_value(leaves);
  if (group_count(values) == 1) {
    compare_spelling(leaves);
    return together;
  }
  const Node& first = *leaves.front().node;
  const bool is_binary = std::ranges::any_of(leaves, is_opaque);
  Point point = path_.point(is_binary ? Kind::bytes : first.kind, leaves, values);
  point.whole_reply = first.leads;
  for (std::size_t index = 0; index < leaves.size(); ++index) {
    Behaviour& behaviour = point.behaviours[index];
    if (point.kind == Kind::error_code || first.leads) behaviour.variant = behaviour.label;
    if (point.kind == Kind::error_text && !point.one_for_the_run) {
      behaviour.wording = decoded(*leaves[index].node).substr(0, 200);
      behaviour.variant = judge_.gist(behaviour.wording);
    }
  }
  const auto is_plain_binary = [](const Field& leaf) {
    return !leaf.node->meaning && !leaf.node->source->touches_ignored(leaf.node->span);
  };
  if (const Bytes rule = named_.unordering(first); !rule.empty() && all_alike(leaves, sorted_tokens)) {
    judge_.set_aside(point, rule);
  } else if ((judge_.varies(point) || may_differ_by_date(judge_.site(), leaves)) &&
             (point.kind != Kind::encoding || has_meaning(first))) {
    compare_varying(leaves, point);
  } else if (is_binary && std::ranges::all_of(leaves, is_plain_binary)) {
    compare_binary(leaves, point);
  } else {
    point.has_many_choices = true;
    together = judge_.rule(point);
  }
  for (const Fields& alike : split(leaves, values)) compare_spelling(alike);
  return together;
}

void FieldWalk::compare_binary(const Fields& leaves, const Point& whole) {
  // One leaf for each group, as aligning is costly.
  const Partition values = whole.groups();
  std::vector<std::string_view> distinct(group_count(values));
  for (std::size_t index = 0; index < leaves.size(); ++index)
    distinct[values[index]] = leaves[index].node->raw();
  for (const BytesDifference& difference : binary_differences(distinct)) {
    constexpr std::size_t longest_label = 32;
    const Partition groups = partition_by(difference.contents, std::identity());
    Point point = whole;
    point.subject += (point.subject.empty() ? "" : " ") + difference.subject;
    point.topic += (point.topic.empty() ? "" : " ") + difference.topic;
    for (std::size_t index = 0; index < leaves.size(); ++index) {
      const Node& node = *leaves[index].node;
      const std::string_view content = difference.contents[values[index]];
      Behaviour& behaviour = point.behaviours[index];
      behaviour.group = groups[values[index]];
      behaviour.label = content.empty() ? "nothing" : to_hex(content.substr(0, longest_label));
      if (content.size() > longest_label) behaviour.label += "... (" + count_of(content.size(), "byte") + ")";
      behaviour.marks = {};
      for (const Span mark : difference.marks[values[index]])
        behaviour.marks.add(*node.source, {node.span.begin + mark.begin, node.span.begin + mark.end});
    }
    judge_.rule(point);
  }
}

/// The leaves have the same value. One habit of spelling shows in many fields, so the topic is no path.
void FieldWalk::compare_spelling(const Fields& leaves) {
  const auto follows_its_cause = [](const Field& leaf) {
    return leaf.node->form == Form::length || leaf.node->form == Form::ignored;
  };
  if (all_alike(leaves, spelling_of) || std::ranges::all_of(leaves, follows_its_cause)) return;
  const auto judge = [&](Kind kind, const Fields& among, const Partition& groups) {
    if (group_count(groups) < 2) return;
    Point point = path_.point(kind, among, groups);
    point.topic = among.front().message->title;
    point.one_for_the_run = false;
    for (std::size_t index = 0; index < among.size(); ++index) {
      Behaviour& behaviour = point.behaviours[index];
      if (kind == Kind::number) behaviour.variant = number_style(behaviour.label);
      if (kind == Kind::encoding) behaviour.label = count_of(among[index].node->span.size(), "byte");
    }
    judge_.rule(point);
  };
  const Node& first = *leaves.front().node;
  if (has_meaning(first)) return judge(Kind::encoding, leaves, partition_by(leaves, spelling_of));
  const auto is_number = [](const Field& leaf) { return !number_key(leaf.node->raw()).empty(); };
  if (first.form != Form::quoted && std::ranges::all_of(leaves, is_number))
    return judge(Kind::number, leaves, partition_by(leaves, spelling_of));
  const Partition cases = partition_by(leaves, [](const Field& leaf) { return brief(decoded(*leaf.node)); });
  judge(Kind::letter_case, leaves, cases);
  for (const Fields& alike : split(leaves, cases))
    judge(Kind::escape, alike, partition_by(alike, spelling_of));
}

}  // namespace wireprobe::classify
