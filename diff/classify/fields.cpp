#include "diff/classify/fields.hpp"

#include "probe/protocol/values.hpp"

namespace wireprobe {
namespace {

std::string_view whole_text(const Share& share) { return share.node->source->raw(share.node->extent); }

std::string_view gap_label(const Gap& gap, std::string_view text, const Message& message) {
  if (gap.role == Gap::Role::json_spacing) return message.spacing;
  if (text.empty()) return "none";
  if (text == "\r\n") return "CRLF";
  if (text == "\n") return "LF";
  if (text == "\r") return "CR";
  if (gap.role == Gap::Role::line_end) return text.substr(0, 8);
  return text == " " ? "a space" : text == "\t" ? "a tab" : "blanks";
}

/// The order in which to take the elements of each list so that like meets like.
class ListOrder {
 public:
  explicit ListOrder(const Shares& lists) {
    for (const Share& list : lists) {
      std::vector<std::size_t>& own = hashes_.emplace_back();
      for (const Node& element : list.node->children) own.push_back(value_hash(element));
      std::ranges::sort(sorted_.emplace_back(own));
    }
  }

  /// Lists with the same elements, in whatever order, are in one group.
  Partition contents() const { return partition_by(sorted_, std::identity()); }
  Partition sequences() const { return partition_by(hashes_, std::identity()); }

  /// The elements that all have come first.
  std::vector<std::size_t> sorted_indexes(std::size_t list) const {
    std::vector<std::tuple<bool, std::size_t, std::size_t>> ranked;
    for (const std::size_t hash : hashes_[list]) {
      const bool is_rare = std::ranges::any_of(
          sorted_, [&](const auto& other) { return !std::ranges::binary_search(other, hash); });
      ranked.emplace_back(is_rare, hash, ranked.size());
    }
    std::ranges::sort(ranked);
    std::vector<std::size_t> indexes;
    indexes.reserve(ranked.size());
    for (const auto& rank : ranked) indexes.push_back(std::get<2>(rank));
    return indexes;
  }

 private:
  std::vector<std::vector<std::size_t>> hashes_;
  std::vector<std::vector<std::size_t>> sorted_;
};

}  // namespace

void FieldWalk::compare_messages(const Shares& roots, std::size_t index, std::size_t count) {
  roots_ = &roots;
  index_ = index;
  count_ = count;
  compare(roots);
}

void FieldWalk::descend(const Shares& children, const Node& parent, std::size_t index) {
  path_.push_back({children.front().node, &parent, index});
  compare(children);
  path_.pop_back();
}

void FieldWalk::compare(const Shares& shares) {
  if (all_alike(shares, whole_text)) return;
  const auto type_of = [](const Share& share) { return std::pair{share.node->type, share.node->is_leaf()}; };
  if (all_alike(shares, type_of)) return compare_of_one_type(shares);

  const Partition types = partition_by(shares, type_of);
  const bool is_unexplained = !all_alike(shares, [](const Share& share) {
    return share.message->format;
  }) && std::ranges::none_of(shares, [](const Share& share) { return share.node->type == ignored_type; });
  const bool is_wording =
      std::ranges::all_of(shares, [](const Share& share) { return share.node->kind == Kind::error_text; });
  Point point = point_here(is_unexplained ? Kind::bytes
                           : is_wording   ? Kind::error_text
                                          : Kind::value,
                           shares, types);
  if (is_unexplained) point.subject = point.topic = "format";
  for (std::size_t index = 0; index < shares.size(); ++index) {
    point.stances[index].variant =
        is_unexplained ? format_title(shares[index].message->format) : shares[index].node->type;
    if (path_.empty()) point.stances[index].marks = {shares[index].node->extent};
  }
  judge_.rule(point);
  const Shares* const all_roots = roots_;
  for (const Shares& alike : split(shares, types)) {
    if (path_.empty()) roots_ = &alike;
    compare(alike);
  }
  roots_ = all_roots;
}

void FieldWalk::compare_of_one_type(const Shares& shares) {
  compare_gaps(shares);
  switch (shares.front().node->form) {
    case Node::Form::parts:
    case Node::Form::members: return compare_members(shares);
    case Node::Form::list:
    case Node::Form::words: return compare_lists(shares);
    default: return compare_leaves(shares);
  }
}

void FieldWalk::compare_gaps(const Shares& shares) {
  std::vector<StyleTally::Showing> showings;
  showings.reserve(shares.size());
  for (std::size_t index = 0;; ++index) {
    showings.clear();
    const Gap* any = nullptr;
    for (const auto& [voice, message, node] : shares) {
      if (index >= node->gaps.size()) continue;
      any = &node->gaps[index];
      if (node->source->touches_ignored(any->span) || node->source->covering(any->span) != nullptr) continue;
      const std::string_view text = node->source->raw(any->span);
      showings.push_back({voice, text, gap_label(*any, text, *message), node->source->locate(any->span)});
    }
    if (any == nullptr) return;
    const Protocol format =
        any->role == Gap::Role::json_spacing ? Protocol::json : shares.front().message->format;
    const std::string_view what =
        names("spacing", "blanks", "line ends")[static_cast<std::size_t>(any->role)];
    style_.add(
        {any->role == Gap::Role::line_end ? Kind::line_ending : Kind::whitespace, format, what, hidden_by()},
        showings);
  }
}

void FieldWalk::compare_lists(const Shares& shares) {
  const auto size_of = [](const Share& share) { return share.node->children.size(); };
  const Node& first = *shares.front().node;
  if (!all_alike(shares, size_of)) {
    const Partition sizes = partition_by(shares, size_of);
    Point point = point_here(first.kind, shares, sizes);
    point.may_be_noise = true;
    judge_.rule(point);
    for (const Shares& alike : split(shares, sizes)) {
      if (alike.size() > 1) compare_lists(alike);
    }
    return;
  }

  std::vector<std::vector<std::size_t>> orders;
  if (first.children.size() > 1) {
    const ListOrder order(shares);
    const Partition contents = order.contents();
    const Partition sequences = order.sequences();
    const auto sequences_by_content = split(sequences, contents);
    const auto shares_by_content = split(shares, contents);
    for (std::size_t content = 0; contents != sequences && content < shares_by_content.size(); ++content) {
      Point point = point_here(Kind::value, shares_by_content[content], sequences_by_content[content]);
      point.topic += point.topic.empty() ? "order" : " order";
      point.subject += point.subject.empty() ? "order" : " order";
      point.may_be_noise = true;
      judge_.rule(point);
    }
    for (std::size_t list = 0; contents != sequences && list < shares.size(); ++list)
      orders.push_back(order.sorted_indexes(list));
  }
  Shares elements = shares;
  for (std::size_t index = 0; index < first.children.size(); ++index) {
    for (std::size_t list = 0; list < shares.size(); ++list) {
      elements[list].node = &shares[list].node->children[orders.empty() ? index : orders[list][index]];
    }
    descend(elements, first, orders.empty() ? index : orders[0][index]);
  }
}

}  // namespace wireprobe
