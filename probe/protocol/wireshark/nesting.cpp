#include "probe/protocol/wireshark/nesting.hpp"

#include <algorithm>
#include <utility>

#include "probe/protocol/wireshark/lengths.hpp"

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

/// The part of a gap that belongs to the record after it: its key with the length, if it ends in those, or
/// else all, as a tag. A count of the records belongs to none of them.
std::size_t record_start(std::span<const Field> fields, Span gap, std::string_view wire) {
  const Bytes& identity = fields[0].identity;
  if (identity.empty() || counts_records(gap.of(wire), fields)) return gap.end;
  const Bytes key = static_cast<char>(identity.size()) + identity;
  return gap.of(wire).ends_with(key) ? gap.end - key.size() : gap.begin;
}

void add_bytes_before(std::span<Field> fields, Span gap, Span parent, std::string_view wire,
                      std::vector<Field>& covered) {
  Field& field = fields[0];
  const Span loose{gap.begin, record_start(fields, gap, wire)};
  // A table's type and its length may be one gap.
  const bool ends_in_length =
      loose.size() > 4 && big_endian_number(wire.substr(loose.end - 4, 4)) == parent.end - loose.end;
  const std::size_t cut = ends_in_length ? loose.end - 4 : loose.begin;
  for (const Span part : {Span{loose.begin, cut}, Span{cut, loose.end}}) {
    if (part.size() > 0) covered.push_back(unexplained(part, field.name, "before"));
  }
  if (loose.end == gap.end) return;
  if (field.sort != Sort::group) {
    Field record{.span = field.span,
                 .name = field.name,
                 .label = field.label,
                 .identity = std::exchange(field.identity, {})};
    record.children.push_back(std::move(field));
    field = std::move(record);
  }
  field.children.insert(field.children.begin(), unexplained({loose.end, gap.end}, field.name, "tag"));
  field.span.begin = loose.end;
}

/// Wireshark may count a text's length as part of it, and may leave its NUL out. Here it is the other way
/// round.
void reframe_text(Field& text, std::size_t room_end, std::string_view wire) {
  const bool has_nul = text.inner.end < text.span.end;
  const bool has_tag =
      has_nul && std::ranges::all_of(Span{text.span.begin, text.inner.begin}.of(wire), is_letter);
  if (!has_tag) text.span.begin = text.inner.begin;
  if (!has_nul && text.span.end + 1 == room_end && wire[text.span.end] == '\0' &&
      last_word(text.name) == "name")
    ++text.span.end;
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
    const auto next = std::next(child);
    const bool is_last = next == message.children.end();
    if (child->sort == Sort::text) reframe_text(*child, is_last ? message.span.end : next->span.begin, wire);
    if (child->span.begin > done)
      add_bytes_before({child, message.children.end()}, {done, child->span.begin}, message.span, wire,
                       covered);
    if (child->sort == Sort::group) cover_all_bytes(*child, wire);
    const Span span = covered.emplace_back(std::move(*child)).span;
    done = span.end;
    known_bits |= covered.back().mask;
    if (known_bits == 0 || (!is_last && next->span == span)) continue;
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
