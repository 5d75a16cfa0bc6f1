#include "probe/protocol/rewrite.hpp"

#include <algorithm>
#include <cstdint>

#include "probe/model/length.hpp"
#include "probe/protocol/websocket/frame.hpp"

namespace wireprobe {
namespace {

struct Splice {
  Span span;
  Bytes bytes;
};

bool holds(Span outer, Span inner) { return outer.begin <= inner.begin && inner.end <= outer.end; }
bool overlap(Span one, Span other) { return one.begin < other.end && other.begin < one.end; }

Bytes big_endian(std::uint64_t value, std::size_t width) {
  Bytes bytes(width, '\0');
  for (auto byte = bytes.rbegin(); byte != bytes.rend(); ++byte, value >>= 8)
    *byte = static_cast<char>(value);
  return bytes;
}

std::size_t wire_size(std::string_view masked, const Widths& widths) {
  std::size_t size = masked.size();
  for (const auto& [name, width] : widths) {
    for (auto at = masked.find(name); at != Bytes::npos; at = masked.find(name, at + name.size())) {
      size += width - name.size();
    }
  }
  return size;
}

Bytes spliced(std::string_view bytes, std::vector<Splice> splices) {
  std::ranges::sort(splices, {}, &Splice::span);
  Bytes changed;
  std::size_t done = 0;
  for (const Splice& splice : splices) {
    changed.append(bytes.substr(done, splice.span.begin - done)).append(splice.bytes);
    done = splice.span.end;
  }
  return changed.append(bytes.substr(done));
}

/// The innermost come first, since an outer length also counts the digits of an inner one.
void repair_lengths(const Message& message, const Source& source, std::vector<Splice>& splices,
                    const Widths& widths) {
  std::vector<const StatedLength*> around;
  for (const StatedLength& length : message.lengths) {
    const auto is_inside = [&](const Splice& splice) { return holds(length.covers, splice.span); };
    if (length.source == &source && !length.counts_children && std::ranges::any_of(splices, is_inside)) {
      around.push_back(&length);
    }
  }
  std::ranges::stable_sort(around, {}, [](const StatedLength* length) { return length->covers.size(); });
  for (const StatedLength* length : around) {
    if (std::ranges::any_of(splices,
                            [&](const Splice& splice) { return overlap(splice.span, length->field); })) {
      continue;
    }
    std::size_t value = length->value;
    for (const Splice& splice : splices) {
      if (!holds(length->covers, splice.span)) continue;
      value += wire_size(splice.bytes, widths) - wire_size(source.raw(splice.span), widths);
    }
    if (value != length->value) splices.push_back({length->field, length->spell(value)});
  }
}

Bytes apply(const Message& message, const Source& source, std::vector<Splice> splices, const Widths& widths) {
  repair_lengths(message, source, splices, widths);
  if (source.parent() == nullptr) return spliced(source.bytes(), std::move(splices));
  if (const auto& wrapping = source.wrapping()) {
    splices = {{wrapping->outer, wrapping->wrap(spliced(source.bytes(), std::move(splices)))}};
  } else {
    for (Splice& splice : splices) splice.span = source.in_parent(splice.span);
  }
  return apply(message, *source.parent(), std::move(splices), widths);
}

/// For a change that adds a child to a node or takes one away.
Bytes apply_to_children(const Message& message, const Node* parent, const Source& source, Splice splice,
                        int added, const Widths& widths) {
  std::vector<Splice> splices{std::move(splice)};
  for (const StatedLength& length : message.lengths) {
    if (length.counts_children && parent != nullptr && length.source == &source &&
        length.covers == parent->span) {
      splices.push_back({length.field, length.spell(length.value + added)});
    }
  }
  return apply(message, source, std::move(splices), widths);
}

std::string_view separator_of(const Node& parent) {
  return parent.syntax != nullptr ? parent.syntax->separator : "";
}

}  // namespace

Bytes StatedLength::spell(std::size_t other) const {
  const auto number = static_cast<std::int64_t>(other & INT64_MAX);
  switch (spelling) {
    case Spelling::decimal: return *spell_length(LengthSpelling::decimal, number);
    case Spelling::hex: return *spell_length(LengthSpelling::hex, number);
    case Spelling::varint: return *spell_length(LengthSpelling::varint, number);
    case Spelling::websocket: return websocket_length(other, (source->raw(field)[0] & 0x80) != 0);
    case Spelling::big_endian: return big_endian(other, field.size());
    case Spelling::little_endian: {
      const Bytes bytes = big_endian(other, field.size());
      return {bytes.rbegin(), bytes.rend()};
    }
  }
  return {};
}

Bytes rewrite(const Message& message, const Source& source, Span span, std::string_view bytes,
              const Widths& widths) {
  return apply(message, source, {{span, Bytes(bytes)}}, widths);
}

Bytes rewrite(const FoundField& field, std::string_view bytes, const Widths& widths) {
  return rewrite(*field.message, *field.node->source, field.node->span, bytes, widths);
}

Bytes remove_field(const FoundField& field, const Widths& widths) {
  Span cut = field.node->extent;
  if (field.parent != nullptr && !separator_of(*field.parent).empty()) {
    const auto& siblings = field.parent->children;
    const std::size_t index = field.node - siblings.data();
    if (index + 1 < siblings.size()) {
      cut.end = siblings[index + 1].extent.begin;
    } else if (index > 0) {
      cut.begin = siblings[index - 1].extent.end;
    } else if (field.parent->syntax->separates_first) {
      cut.begin = field.parent->extent.begin;
    }
  }
  return apply_to_children(*field.message, field.parent, *field.node->source, {cut, ""}, -1, widths);
}

Bytes insert_field(const Message& message, const Node& parent, std::size_t index, std::string_view extent,
                   const Widths& widths) {
  const auto& siblings = parent.children;
  const Bytes separator(separator_of(parent));
  const auto insert = [&](const Source& source, std::size_t at, Bytes bytes) {
    return apply_to_children(message, &parent, source, {{at, at}, std::move(bytes)}, 1, widths);
  };
  if (index < siblings.size()) {
    return insert(*siblings[index].source, siblings[index].extent.begin, Bytes(extent) + separator);
  }
  if (!siblings.empty())
    return insert(*siblings.back().source, siblings.back().extent.end, separator + Bytes(extent));
  if (parent.syntax != nullptr && parent.syntax->separates_first) {
    return insert(*parent.source, parent.span.end, separator + Bytes(extent));
  }
  // With no sibling to go by: inside brackets, after a count, or else at the start.
  const std::string_view raw = parent.raw();
  const bool has_brackets = raw.starts_with('[') || raw.starts_with('{');
  const std::size_t at = has_brackets              ? parent.span.begin + 1
                         : parent.count.size() > 0 ? parent.extent.end
                                                   : parent.span.begin;
  return insert(*parent.source, at, Bytes(extent));
}

}  // namespace wireprobe
