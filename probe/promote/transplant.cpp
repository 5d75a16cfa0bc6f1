#include <algorithm>

#include "probe/promote/evidence.hpp"
#include "probe/protocol/rewrite.hpp"

namespace wireprobe {
namespace {

std::optional<Bytes> with_member(const Sample& from, const FoundField& member, const Sample& into) {
  const auto fields = all_fields(*member.message);
  const auto parent = counterpart(from, *std::ranges::find(fields, member.parent, &FoundField::node), into);
  if (!parent) return std::nullopt;
  return insert_field(*parent->message, *parent->node, member.node - member.parent->children.data(),
                      member.node->source->raw(member.node->extent));
}

Bytes with_bits(Bytes bytes, std::string_view donor, std::uint64_t mask) {
  for (std::size_t at = bytes.size(); at-- > 0; mask >>= 8)
    bytes[at] = static_cast<char>((bytes[at] & ~mask) | (donor[at] & mask));
  return bytes;
}

/// Spots that lie side by side in one source of one message can be rewritten at once.
std::vector<std::vector<Spot>> runs_of(const std::vector<Spot>& spots) {
  std::vector<std::vector<Spot>> runs;
  for (const Spot& spot : spots) {
    const Spot* last = runs.empty() ? nullptr : &runs.back().back();
    if (last == nullptr || last->field.message != spot.field.message ||
        last->field.node->source != spot.field.node->source)
      runs.emplace_back();
    if (runs.back().empty() || spot.span.begin >= last->span.end) runs.back().push_back(spot);
  }
  return runs;
}

Bytes with_spots(const std::vector<Spot>& from, const std::vector<Spot>& into) {
  const Node& node = *into[0].field.node;
  const Span all{into[0].span.begin, into.back().span.end};
  Bytes bytes{from[0].field.node->source->raw({from[0].span.begin, from.back().span.end})};
  if (from.size() == into.size()) {
    bytes = from[0].text();
    for (std::size_t at = 1; at < into.size(); ++at)
      bytes.append(node.source->raw({into[at - 1].span.end, into[at].span.begin})).append(from[at].text());
  }
  if (node.meaning && node.meaning->mask != 0 && bytes.size() == all.size())
    bytes = with_bits(Bytes{node.source->raw(all)}, bytes, node.meaning->mask);
  return rewrite(*into[0].field.message, *node.source, all, bytes);
}

/// Each run is rewritten in the original, and the changes are joined from the back. One that would overlap
/// the last is left out.
Bytes with_runs(const Sample& from, const Sample& into) {
  const auto donors = runs_of(from.spots);
  const auto hosts = runs_of(into.spots);
  const Bytes& original = into.entry.bytes;
  Bytes joined = original;
  for (std::size_t run = std::min(donors.size(), hosts.size()), untouched = original.size(); run-- > 0;) {
    const Bytes changed = with_spots(donors[run], hosts[run]);
    const std::size_t head = std::ranges::mismatch(original, changed).in1 - original.begin();
    const std::size_t tail = std::mismatch(original.rbegin(), original.rend() - static_cast<long>(head),
                                           changed.rbegin(), changed.rend() - static_cast<long>(head))
                                 .first -
                             original.rbegin();
    if (changed == original || original.size() - tail > untouched) continue;
    joined.replace(head, original.size() - tail - head, changed.substr(head, changed.size() - tail - head));
    untouched = head;
  }
  return joined;
}

}  // namespace

const Spot* extra_member(const Sample& owner, const Sample& other) {
  const bool is_lacking =
      std::ranges::all_of(other.spots, [](const Spot& spot) { return spot.span.size() == 0; });
  if (!is_lacking || owner.spots.empty() || owner.spots[0].field.parent == nullptr) return nullptr;
  const Spot& spot = owner.spots[0];
  const bool is_item = spot.field.parent->form == Node::Form::list && spot.span.size() > 0;
  return spot.is_whole() && (is_item || !counterpart(owner, spot.field, other)) ? &spot : nullptr;
}

std::optional<Sample> transplant(const Sample& from, const Sample& into, Kind kind) {
  const bool is_style = kind > Kind::unstable;
  std::optional<Bytes> bytes;
  if (const Spot* member = is_style ? nullptr : extra_member(from, into)) {
    bytes = with_member(from, member->field, into);
  } else if (const Spot* surplus = is_style ? nullptr : extra_member(into, from)) {
    bytes = remove_field(surplus->field);
  } else if (!from.spots.empty() && !into.spots.empty()) {
    bytes = with_runs(from, into);
  }
  if (!bytes) return std::nullopt;
  Sample changed = into;
  changed.entry.bytes = *bytes;
  changed.entry.clock = from.entry.clock;
  if (changed.entry.datagrams.size() == 1) changed.entry.datagrams = {bytes->size()};
  for (const auto& [name, text] : from.stand_ins) changed.stand_ins[name] = text;
  return changed;
}

}  // namespace wireprobe
