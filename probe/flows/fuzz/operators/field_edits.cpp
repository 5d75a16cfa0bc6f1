// Edits of the fields of any dissector's tree. Each keeps the lengths around it right.
#include <fmt/format.h>

#include <algorithm>
#include <cstdint>

#include "probe/flows/fuzz/cases/request.hpp"
#include "probe/flows/fuzz/operators/operators.hpp"
#include "probe/model/text.hpp"
#include "probe/protocol/rewrite.hpp"

namespace wireprobe {
namespace {

using enum Rank;
using Form = Node::Form;

constexpr std::size_t most_lengths = 8;
constexpr std::size_t most_known_fields = 128;
constexpr std::size_t most_bytes = 64;

bool is_binary_number(const Node& leaf) {
  if (leaf.span.size() == 0 || leaf.span.size() > sizeof(std::uint64_t) || !leaf.meaning) return false;
  return leaf.meaning->mask != 0 || leaf.meaning->value.value_or(Bytes(leaf.raw())) != leaf.raw();
}

/// A big-endian number, or the bits of one that `mask` has.
void vary_bits(const EditSite& site, Span span, std::uint64_t mask) {
  std::uint64_t all = 0;
  for (const char byte : site.source->raw(span)) all = all << 8 | static_cast<unsigned char>(byte);
  if (mask == 0) mask = ~std::uint64_t{0} >> (64 - 8 * span.size());
  const std::uint64_t one = mask & ~(mask << 1);
  const std::uint64_t top = mask & ~(mask >> 1);
  std::set<std::uint64_t> tried{all & mask};
  const auto set = [&](std::string_view name, Rank rank, std::uint64_t bits) {
    if (!tried.insert(bits & mask).second) return;
    const std::uint64_t number = (all & ~mask) | (bits & mask);
    Bytes bytes;
    for (std::size_t index = span.size(); index-- > 0;) bytes += static_cast<char>(number >> (8 * index));
    site.replace(name, rank, span, bytes);
  };
  set("zero", telling, 0);
  set("one-more", telling, (all & mask) + one);
  set("one-less", telling, (all & mask) - one);
  set("all-bits", telling, mask);
  set("high-bit", telling, all ^ top);
  set("largest-signed", ordinary, mask ^ top);
  for (std::uint64_t small = 1; small < 16; ++small)
    set(fmt::format("value-{}", small), small < 4 ? ordinary : rare, small * one);
}

void vary_bytes(const EditSite& site, Span span) {
  for (std::size_t index = 0; index < std::min(span.size(), most_bytes); ++index) {
    const EditSite byte = site.at(fmt::format("{} byte {}", site.place, index));
    const std::size_t at = span.begin + index;
    vary_bits(byte, {at, at + 1}, 0);
    byte.replace("dropped", ordinary, {at, at + 1}, "");
    byte.replace("ends-here", ordinary, {at, span.end}, "");
    byte.insert("inserted", ordinary, at, Bytes(1, '\0'));
  }
  site.replace("empty", telling, span, "");
  site.insert("extended", telling, span.end, "x");
  site.lengthen("length", span);
}

/// The pieces, if the bytes are texts that each follow their own length in one byte, as the labels of a name
/// do.
std::vector<Span> counted_pieces(std::string_view bytes, Span span) {
  std::vector<Span> pieces;
  for (std::size_t at = span.begin; at < span.end; at = pieces.back().end) {
    const Span piece = pieces.emplace_back(Span{at + 1, at + 1 + static_cast<unsigned char>(bytes[at])});
    const bool ends_early = piece.size() == 0 && piece.end < span.end;
    if (piece.end > span.end || ends_early || has_control_bytes(piece.of(bytes))) return {};
  }
  std::erase_if(pieces, [](Span piece) { return piece.size() == 0; });
  return pieces;
}

void vary_counted_piece(const EditSite& site, Span piece) {
  Edits plain;
  EditSite{plain, nullptr, site.source, site.place}.vary_text(piece);
  for (const Edit& edit : plain.list) {
    const Bytes text = Bytes(site.source->raw(piece))
                           .replace(edit.span.begin - piece.begin, edit.span.size(), edit.whole_text());
    if (text.size() > UINT8_MAX || edit.cut) continue;
    site.as(edit.what.family)
        .replace(edit.what.name, edit.what.rank, {piece.begin - 1, piece.end},
                 static_cast<char>(text.size()) + text);
  }
}

void vary_leaf(const EditSite& site, const Node& leaf) {
  // What has no bytes at all, as the body of a GET, has no length to say that it has some now.
  if (leaf.form == Form::length || leaf.extent.size() == 0) return;
  if (is_binary_number(leaf) && counted_pieces(site.bytes(), leaf.span).size() < 2) {
    vary_bits(site, leaf.span, leaf.meaning->mask);
  } else if (is_utf8(leaf.raw()) && !has_control_bytes(leaf.raw())) {
    site.vary_value(value_of(leaf));
  } else if (const auto pieces = counted_pieces(site.bytes(), leaf.span); !pieces.empty()) {
    vary_counted_piece(site, pieces.front());
    vary_bits(site, {leaf.span.begin, leaf.span.begin + 1}, 0);
  } else {
    vary_bytes(site, leaf.span);
  }
}

std::size_t index_of(const FoundField& field) { return field.node - field.parent->children.data(); }

void add_sibling(const EditSite& site, std::string_view name, Rank rank, const Node& parent,
                 std::size_t index, std::string_view extent) {
  const std::size_t offset =
      index == 0 ? parent.span.begin : std::min(parent.children[index - 1].extent.end, parent.span.end);
  site.in(parent.source).insert(name, rank, offset, extent).make = [message = site.message, &parent, index,
                                                                    extent = Bytes(extent)] {
    return insert_field(*message, parent, index, extent);
  };
}

/// Where the protocol fixes the fields, a message without one is whole only if a binary length says so.
bool may_be_missing(const FoundField& field) {
  if (field.parent->form != Form::parts) return true;
  const bool is_bits = field.node->meaning && field.node->meaning->mask != 0;
  return !is_bits && field.node->form != Form::length &&
         std::ranges::any_of(field.message->lengths, [&](const StatedLength& length) {
           return length.spelling > StatedLength::Spelling::hex &&
                  length.spelling != StatedLength::Spelling::websocket &&
                  Region{length.source, length.covers}.holds(field.node->source, field.node->extent);
         });
}

void vary_place(const EditSite& site, const FoundField& field) {
  const Node& node = *field.node;
  const Node& parent = *field.parent;
  const std::size_t index = index_of(field);
  const std::string_view extent = node.source->raw(node.extent);
  const Rank rank = parent.form == Form::parts ? ordinary : telling;
  site.replace("missing", rank, node.extent, "").make = [field] { return remove_field(field); };
  add_sibling(site, "duplicate", node.name.size() > 0 ? telling : ordinary, parent, index + 1, extent);
  if (index > 0 && parent.form != Form::parts) {
    const Node& before = parent.children[index - 1];
    const bool are_words = parent.form == Form::words;
    site.exchange("reordered", ordinary, are_words ? before.span : before.extent,
                  are_words ? node.span : node.extent);
  }
  if (node.name.size() == 0 || node.span.begin < node.name.end) return;
  site.vary_key(node.name, node.span);
  site.as(anywhere).replace("name-lower-case", ordinary, node.name, to_lower(node.source->raw(node.name)));
  const Bytes rival = Bytes(extent).replace(node.span.begin - node.extent.begin, node.span.size(), "x");
  add_sibling(site.as(duplicate_key), "duplicate-after", ordinary, parent, index + 1, rival);
  add_sibling(site.as(duplicate_key), "duplicate-before", ordinary, parent, index, rival);
}

Bytes lending_key(const Node& leaf) {
  return leaf.role == Node::Role::command && leaf.key.empty() ? "command" : leaf.key;
}
Bytes lending_parent(const Node& node) {
  return node.form == Form::members ? node.key + Bytes(node.type) : "";
}

/// What the script sends elsewhere: another command, or an option that belongs to one.
void borrow(const EditSite& site, const Node& node, const std::set<KnownField>& known_fields) {
  for (const KnownField& known : known_fields) {
    if (node.is_leaf() && known.key == lending_key(node)) {
      site.as("borrowed " + known.value).replace("borrowed", telling, node.span, known.value);
    } else if (!known.parent.empty() && known.parent == lending_parent(node) &&
               std::ranges::count(node.children, known.key, &Node::key) == 0) {
      add_sibling(site.at(known.key), "added", telling, node, node.children.size(), known.extent);
    }
  }
}

void vary_lengths(const EditSite& any) {
  const std::vector<StatedLength>& lengths = any.message->lengths;
  for (const StatedLength& length : std::span(lengths).first(std::min(lengths.size(), most_lengths))) {
    const EditSite site = any.in(length.source).at(length.counts_children ? "count" : "length");
    site.replace("too-large", telling, length.field, length.spell(length.value + 1));
    site.replace("far-too-large", ordinary, length.field, length.spell(0xfffffff));
    site.replace("zero", ordinary, length.field, length.spell(0));
    if (length.value > 1) site.replace("too-small", telling, length.field, length.spell(length.value - 1));
    if (length.spelling == StatedLength::Spelling::decimal) site.vary_number(length.field);
  }
}

Bytes place_of(const FoundField& field) {
  const Node& node = *field.node;
  if (node.name.size() > 0) return Bytes(node.source->raw(node.name));
  const bool is_argument = field.parent == &field.message->top() && node.key.empty();
  return is_argument ? fmt::format("{} {}", field.message->summary, index_of(field))
                     : Bytes(without_number(field.name));
}

}  // namespace

void add_field_edits(const EditSite& any, const Repertoire& repertoire) {
  const auto is_claimed = [&](const Node& node) {
    return std::ranges::any_of(any.edits.claimed,
                               [&](const Region& part) { return part.holds(node.source, node.span); });
  };
  const std::vector<FoundField> fields = all_fields(*any.message);
  for (std::size_t index = 0; index < fields.size(); index += 1 + fields.size() / most_fields) {
    const FoundField& field = fields[index];
    const Node& node = *field.node;
    const EditSite site = any.in(node.source).at(place_of(field));
    borrow(site, node, repertoire.fields);
    if (node.is_leaf() && !is_claimed(node)) vary_leaf(site, node);
    const bool has_place =
        field.parent != nullptr && field.parent->source == node.source && node.extent.size() > 0;
    if (has_place && !is_claimed(*field.parent) && may_be_missing(field)) vary_place(site, field);
  }
  vary_lengths(any);
}

void learn_fields(const Message& message, std::set<KnownField>& fields) {
  for (const FoundField& field : all_fields(message)) {
    const Node& node = *field.node;
    if (!node.is_leaf() || node.form == Form::length || lending_key(node).empty() ||
        node.span.size() > most_bytes)
      continue;
    if (fields.size() == most_known_fields || (node.meaning && node.meaning->mask != 0)) continue;
    const Bytes parent = field.parent == nullptr ? "" : lending_parent(*field.parent);
    fields.insert({lending_key(node), Bytes(node.raw()), parent,
                   Bytes(parent.empty() ? "" : node.source->raw(node.extent))});
  }
}

}  // namespace wireprobe
