#include "diff/classify/fields.hpp"
#include "diff/classify/noise.hpp"
#include "probe/model/ascii.hpp"
#include "probe/protocol/values.hpp"

namespace wireprobe {
namespace {

using Form = Node::Form;

bool is_opaque(const Share& share) { return share.node->form == Form::opaque; }

Bytes spelling_of(const Share& share) {
  const Node& node = *share.node;
  return node.source->touches_ignored(node.span) ? brief(node.source->blanked(node.span)) : brief(node.raw());
}

std::string_view number_style(std::string_view number) {
  if (std::ranges::none_of(number, is_digit)) return "word";
  if (number.find_first_of("eE") != Bytes::npos) return "exponent";
  return number.find('.') != Bytes::npos ? "fraction" : "integer";
}

}  // namespace

Partition FieldWalk::leaf_groups(const Shares& shares) const {
  // A length that is right is like any other that is right, unless a wrong one reads the same.
  const auto is_only_right = [&](const Node& node) {
    return node.form == Form::length && std::ranges::none_of(shares, [&](const Share& other) {
             return other.node->form != Form::length && other.node->raw() == node.raw();
           });
  };
  if (std::ranges::any_of(shares, is_opaque)) return partition_by(shares, spelling_of);
  return partition_by(shares, [&](const Share& share) {
    return is_only_right(*share.node) ? "Right" : value_key(*share.node);
  });
}

void FieldWalk::compare_leaves(const Shares& shares) {
  if (all_alike(shares, [](const Share& share) { return share.node->raw(); })) return;
  const Partition values = leaf_groups(shares);
  if (group_count(values) > 1) {
    const Node& first = *shares.front().node;
    const bool is_unexplained = std::ranges::any_of(shares, is_opaque);
    Point point = point_here(is_unexplained ? Kind::bytes : first.kind, shares, values);
    point.whole_reply = first.leads;
    for (std::size_t index = 0; index < shares.size(); ++index) {
      Stance& stance = point.stances[index];
      if (point.kind == Kind::error_code || first.leads) stance.variant = stance.label;
      if (point.kind == Kind::error_text && !point.one_for_the_run) {
        stance.wording = decoded(*shares[index].node).substr(0, 200);
        stance.variant = judge_.site().requests.gist(stance.wording);
      }
      // One for each server, so that a probe keeps its shapes when it is sampled again.
      const auto server_of = [&](std::size_t share) {
        return judge_.site().voices[shares[share].voice].server;
      };
      if (index == 0 || server_of(index) != server_of(index - 1))
        point.shapes += rough_shape(shares[index].node->raw());
    }
    if (judge_.all_vary(point) && compare_noisy_leaves(shares, point)) return;
    judge_.rule(point);
  }
  for (const Shares& alike : split(shares, values)) compare_spelling(alike);
}

bool FieldWalk::compare_noisy_leaves(const Shares& shares, const Point& point) {
  constexpr std::size_t longest_by_words = 1 << 20;
  const bool by_words = std::ranges::all_of(shares, [](const Share& share) {
    return !is_opaque(share) && share.node->span.size() <= longest_by_words;
  });
  std::vector<Bytes> texts(shares.size());
  std::vector<NoisyValue> values;
  for (std::size_t index = 0; index < shares.size(); ++index) {
    const Node& node = *shares[index].node;
    const bool needs_decoding = by_words || node.source->touches_ignored(node.span);
    if (needs_decoding) texts[index] = decoded(node);
    values.push_back(
        {judge_.site().voices[shares[index].voice].server, needs_decoding ? texts[index] : node.raw()});
  }
  const auto steady = by_words ? steady_words(values) : steady_bytes(values);
  if (!steady) return false;

  Point noise = point;
  Point rest = point;
  rest.amid_noise = true;
  const Partition groups =
      partition_by(*steady, [](const SteadyPart& part) { return std::string_view(part.key); });
  for (std::size_t index = 0; index < shares.size(); ++index) {
    rest.stances[index].group = groups[index];
    rest.stances[index].label = brief((*steady)[index].label);
    if (!point.stances[index].wording.empty()) {
      rest.stances[index].variant = judge_.site().requests.gist((*steady)[index].label);
    }
    const Node& node = *shares[index].node;
    const std::size_t quote = by_words && node.form == Form::quoted ? 1 : 0;
    // Offsets into the decoded text hold for the reply only if decoding changed nothing.
    if (node.raw().substr(quote, node.span.size() - 2 * quote) != values[index].text) continue;
    const auto in_reply = [&](std::vector<Span> parts) {
      const std::size_t offset = node.span.begin + quote;
      for (Span& part : parts) part = node.source->locate({offset + part.begin, offset + part.end});
      return parts;
    };
    const SteadyPart& part = (*steady)[index];
    noise.stances[index].marks = in_reply(part.varying);
    if (!part.differing.empty()) rest.stances[index].marks = in_reply(part.differing);
  }
  judge_.set_aside_noise(noise);
  judge_.rule(rest);
  return true;
}

/// The shares have the same value. One habit of spelling shows in many fields, so the topic is no path.
void FieldWalk::compare_spelling(const Shares& shares) {
  const auto follows_its_cause = [](const Share& share) {
    return share.node->form == Form::length || share.node->form == Form::ignored;
  };
  if (all_alike(shares, spelling_of) || std::ranges::all_of(shares, follows_its_cause)) return;
  const auto judge = [&](Kind kind, const Shares& members, const Partition& groups, auto variant_of) {
    if (group_count(groups) < 2) return;
    Point point = point_here(kind, members, groups);
    point.topic = format_title(members.front().message->format);
    point.one_for_the_run = false;
    for (Stance& stance : point.stances) stance.variant = variant_of(stance.label);
    judge_.rule(point);
  };
  const Node& first = *shares.front().node;
  if (first.form != Form::quoted && !number_key(first.raw()).empty()) {
    return judge(Kind::number, shares, partition_by(shares, spelling_of), number_style);
  }
  const Partition cases =
      partition_by(shares, [](const Share& share) { return brief(decoded(*share.node)); });
  judge(Kind::letter_case, shares, cases, [](std::string_view /*text*/) { return ""; });
  for (const Shares& alike : split(shares, cases)) {
    judge(Kind::escape, alike, partition_by(alike, spelling_of),
          [](std::string_view /*text*/) { return ""; });
  }
}

}  // namespace wireprobe
