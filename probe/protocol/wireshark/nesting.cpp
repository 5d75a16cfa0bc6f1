#include "probe/protocol/wireshark/nesting.hpp"

#include <algorithm>
#include <utility>

namespace wireprobe::wireshark {
namespace {

using Sort = Field::Sort;

bool contains(Span outer, Span inner) { return outer.begin <= inner.begin && inner.end <= outer.end; }

/// Whether it says more about the bytes than the leaf that has them.
bool details(const Field& field, const Field& leaf) {
  return field.span.size() < leaf.span.size() || field.sort == Sort::group || !field.identity.empty();
}

Field unexplained(Span span, const std::string& neighbour, std::string_view place) {
  return {.sort = Sort::unexplained, .span = span, .name = neighbour, .title = std::string(place)};
}

/// Bytes ahead of a record, such as its tag, come and go with it.
void add_bytes_before(Field& field, Span gap, std::vector<Field>& covered) {
  if (field.sort == Sort::group && !field.identity.empty()) {
    field.span.begin = gap.begin;
  } else if (!field.identity.empty()) {
    Field group{.span = {gap.begin, field.span.end},
                .name = field.name,
                .label = field.label,
                .identity = field.identity};
    group.children.push_back(std::move(field));
    field = std::move(group);
  } else {
    covered.push_back(unexplained(gap, field.name, "before"));
  }
}

/// A text's length, where Wireshark counts it as part of the text, gets a place of its own.
void leave_out_length(Field& text, std::string_view wire) {
  const std::string_view tag = Span{text.span.begin, text.inner.begin}.of(wire);
  if (std::ranges::all_of(tag, [](char byte) { return byte >= 'A' && byte <= 'z'; }) &&
      text.inner.end < text.span.end)
    return;
  text.span.begin = text.inner.begin;
}

}  // namespace

void add_field(std::vector<Field>& siblings, Field field) {
  const auto first = std::ranges::partition_point(
      siblings, [&](const Field& one) { return one.span.end <= field.span.begin; });
  const auto last =
      std::find_if(first, siblings.end(), [&](const Field& one) { return one.span.begin >= field.span.end; });
  const bool is_free = std::all_of(first, last, [&](const Field& one) {
    return one.span == field.span && one.mask != 0 && field.mask != 0 && (one.mask & field.mask) == 0;
  });
  if (is_free) {
    siblings.insert(last, std::move(field));
    return;
  }
  if (last - first > 1 || !contains(first->span, field.span) || field.span.size() == 0) return;
  if (first->sort == Sort::group) return add_field(first->children, std::move(field));
  if (!details(field, *first)) return;
  if (first->sort == Sort::bytes) {
    first->sort = Sort::group;
    first->children.push_back(std::move(field));
  } else if (first->sort == Sort::coded && first->identity.empty()) {
    *first = std::move(field);
  }
}

void cover_all_bytes(Field& message, std::string_view wire) {
  std::vector<Field> covered;
  std::size_t done = message.span.begin;
  std::uint64_t known_bits = 0;
  for (auto child = message.children.begin(); child != message.children.end(); ++child) {
    if (child->sort == Sort::text) leave_out_length(*child, wire);
    if (child->span.begin > done) add_bytes_before(*child, {done, child->span.begin}, covered);
    if (child->sort == Sort::group) cover_all_bytes(*child, wire);
    const Span span = covered.emplace_back(std::move(*child)).span;
    done = span.end;
    known_bits |= covered.back().mask;
    const auto next = std::next(child);
    if (known_bits == 0 || (next != message.children.end() && next->span == span)) continue;
    const std::uint64_t other_bits =
        ~std::exchange(known_bits, 0) & ~std::uint64_t{0} >> (64 - 8 * span.size());
    if (const std::uint64_t set = big_endian_number(span.of(wire)) & other_bits; set != 0) {
      Field& rest = covered.emplace_back(unexplained(span, message.name, "other bits"));
      rest.mask = other_bits;
      rest.value = std::to_string(set);
    }
  }
  if (done < message.span.end) covered.push_back(unexplained({done, message.span.end}, message.name, "rest"));
  message.children = std::move(covered);
}

}  // namespace wireprobe::wireshark
