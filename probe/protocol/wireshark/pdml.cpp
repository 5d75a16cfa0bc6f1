#include "probe/protocol/wireshark/pdml.hpp"

#include <algorithm>

#include "probe/model/ascii.hpp"
#include "probe/model/text.hpp"
#include "probe/protocol/wireshark/identity.hpp"
#include "probe/protocol/wireshark/leaves.hpp"
#include "probe/protocol/wireshark/nesting.hpp"

namespace wireprobe::wireshark {
namespace {

using Sort = Field::Sort;

constexpr std::ptrdiff_t udp_headers_size = 28;
constexpr std::ptrdiff_t tcp_headers_size = 40;

/// A body of JSON or text is better left to our own readers.
bool is_left_whole(std::string_view protocol) {
  return is_one_of(protocol, {"json", "data-text-lines", "media", "data"});
}

pugi::xml_node child_named(pugi::xml_node parent, const std::string& name) {
  return parent.find_child_by_attribute("name", name.c_str());
}

/// Places the fields of one `<proto>` on the wire, given where its offsets count from.
class Placer {
 public:
  Placer(std::string_view wire, std::ptrdiff_t origin)
      : wire_(wire), origin_(origin), bounds_{0, wire.size()} {}

  std::size_t confirmed() const { return confirmed_; }
  std::size_t refuted() const { return refuted_; }

  std::optional<Field> place_protocol(pugi::xml_node proto) {
    const auto span = span_of(proto);
    if (!span) return std::nullopt;
    // A protocol's own range is often only its header.
    bounds_.begin = span->begin;
    Field root = describe(proto);
    root.span = *span;
    root.children = place_children(proto, 1);
    if (confirmed_ == 0) return std::nullopt;
    widen_to_children(root);
    return root;
  }

 private:
  std::optional<Span> span_of(pugi::xml_node element) const {
    const std::ptrdiff_t begin = origin_ + element.attribute("pos").as_int();
    const std::ptrdiff_t end = begin + element.attribute("size").as_int();
    if (begin < std::ptrdiff_t(bounds_.begin) || end < begin || end > std::ptrdiff_t(bounds_.end))
      return std::nullopt;
    return Span{static_cast<std::size_t>(begin), static_cast<std::size_t>(end)};
  }

  /// The span, if the bytes that the field claims are there, or if it claims none.
  std::optional<Span> checked_span(pugi::xml_node element) {
    const auto span = span_of(element);
    const std::string_view claimed = claimed_bytes(element);
    if (claimed.empty()) return span;
    const bool holds = span && claimed == to_hex(span->of(wire_));
    ++(holds ? confirmed_ : refuted_);
    return holds ? span : std::nullopt;
  }

  static void widen_to_children(Field& group) {
    if (group.children.empty()) return;
    group.span = {std::min(group.span.begin, group.children.front().span.begin),
                  std::max(group.span.end, group.children.back().span.end)};
  }

  std::vector<Field> place_children(pugi::xml_node parent, std::size_t depth) {
    std::vector<Field> placed;
    // Each level may get another, for a list.
    if (depth > deepest_nesting / 2) return placed;
    for (const pugi::xml_node element : parent.children()) {
      if (!is_shown(element) || is_left_whole(name_of(element))) continue;
      if (auto field = place(element, depth)) placed.push_back(std::move(*field));
    }
    put_masks_in_wire_order(placed, wire_);
    std::vector<Field> siblings;
    for (Field& field : placed) add_field(siblings, std::move(field));
    return siblings;
  }

  /// A field `x` that holds `x.name` and `x.value` is one value, however it is coded: an HTTP/2 header.
  static bool read_pair(Field& field, pugi::xml_node element) {
    const pugi::xml_node name = child_named(element, field.name + ".name");
    const pugi::xml_node value = child_named(element, field.name + ".value");
    if (name.empty() || value.empty()) return false;
    field.sort = Sort::coded;
    field.title = field.identity = name.attribute("show").value();
    field.label = field.value = value.attribute("show").value();
    for (const pugi::xml_node child : element.children()) {
      if (child != name && describe(child).title == field.identity) field.own_name = name_of(child);
    }
    return true;
  }

  std::optional<Field> place(pugi::xml_node element, std::size_t depth) {
    Field field = describe(element);
    const auto span = checked_span(element);
    if (span) field.span = *span;
    if (span && span->size() > 0 && read_pair(field, element)) return field;
    const std::size_t refuted_before = refuted_;
    std::vector<Field> children = place_children(element, depth + 1);
    const bool has_value = span && !field.name.empty() && !claimed_bytes(element).empty();
    if (!children.empty())
      return group_of(std::move(field), has_value ? element : pugi::xml_node(), span, std::move(children));

    // A field of no size is Wireshark's own remark, unless it is an empty text.
    const bool is_empty_text = !field.name.empty() && field.label.empty() && element.first_child().empty();
    if (!span || (span->size() == 0 && !is_empty_text) || (!has_value && refuted_ > refuted_before))
      return std::nullopt;
    read_value(field, element, span->of(wire_));
    // An entry of an AMQP table is "product (string): RabbitMQ".
    if (claimed_bytes(element).empty() && span->size() > 0 && field.label != field.title) {
      field.sort = Sort::coded;
      field.identity = field.title.substr(0, field.title.find(" ("));
    }
    return field;
  }

  /// `own` is the element, if it has a value besides its children, as a column's name has with its type below
  /// it.
  Field group_of(Field field, pugi::xml_node own, std::optional<Span> span,
                 std::vector<Field> children) const {
    if (!own.empty()) {
      Field leaf = field;
      read_value(leaf, own, span->of(wire_));
      const bool is_only_restated =
          children[0].span == *span && children[0].mask == 0 && children[0].sort != Sort::group;
      if (is_only_restated && leaf.sort != Sort::bytes) return leaf;
      if (std::ranges::all_of(children, [&](const Field& child) {
            return child.span.begin >= span->end || child.span.end <= span->begin;
          }))
        add_field(children, std::move(leaf));
    }
    if (!span || span->size() == 0) field.span = children[0].span;
    field.children = std::move(children);
    widen_to_children(field);
    field.identity = identity_of(field);
    // A heading says nothing that its name does not, so its first record speaks for it.
    const Field& first = field.children[0];
    if (field.name.empty() && field.label == field.identity && first.sort == Sort::group)
      field.label =
          first.label +
          (field.children.size() > 1 ? ", and " + std::to_string(field.children.size() - 1) + " more" : "");
    return field;
  }

  std::string_view wire_;
  std::ptrdiff_t origin_;
  Span bounds_;
  std::size_t confirmed_ = 0;
  std::size_t refuted_ = 0;
};

/// Where offsets may count from: the packet, and each message that was put together from several.
std::vector<std::ptrdiff_t> origins_in(pugi::xml_node packet, Span payload, bool is_datagram) {
  const auto begin = static_cast<std::ptrdiff_t>(payload.begin);
  std::vector origins{begin - (is_datagram ? udp_headers_size : tcp_headers_size)};
  for (const pugi::xml_node proto : packet.children("proto")) {
    std::optional<int> last_segment;
    for (const pugi::xml_node part : child_named(proto, "tcp.segments").children()) {
      if (name_of(part) == "tcp.segment") last_segment = part.attribute("pos").as_int();
    }
    if (last_segment) origins.push_back(begin - *last_segment);
  }
  return origins;
}

/// A protocol that is carried inside the last message, such as gRPC in HTTP/2, becomes part of it.
void add_protocol(std::vector<Pdu>& pdus, Pdu next, bool is_carried) {
  if (pdus.empty()) return pdus.push_back(std::move(next));
  Field& last = pdus.back().root;
  const std::size_t explained = last.children.empty() ? last.span.end : last.children.back().span.end;
  if (!is_carried && next.root.span.begin >= explained) {
    // Some dissectors claim the rest of the packet for each message.
    last.span.end = std::min(last.span.end, next.root.span.begin);
    pdus.push_back(std::move(next));
  } else if (next.root.span.begin >= last.span.begin) {
    last.span.end = std::max(last.span.end, next.root.span.end);
    add_field(last.children, std::move(next.root));
  }
}

}  // namespace

PacketReading read_packet(Bytes pdml, std::string_view wire, Span payload, bool is_datagram,
                          std::vector<Pdu>& pdus) {
  const std::size_t start = std::min(pdml.find("<packet>"), pdml.size());
  pugi::xml_document document;
  if (!document.load_buffer_inplace(pdml.data() + start, pdml.size() - start, pugi::parse_escapes,
                                    pugi::encoding_utf8))
    throw Error("tshark printed something that is no PDML");
  const pugi::xml_node packet = document.child("packet");
  const auto origins = origins_in(packet, payload, is_datagram);

  PacketReading reading;
  std::string_view outermost;
  for (const pugi::xml_node proto : packet.children("proto")) {
    const std::string_view name = name_of(proto);
    if (!is_shown(proto) ||
        is_one_of(name, {"geninfo", "frame", "raw", "ip", "tcp", "udp", "fake-field-wrapper"}))
      continue;
    if (!outermost.empty() && is_left_whole(name)) continue;
    if (!child_named(proto, "filtered").empty()) return {.filtered = std::string(name)};
    if (outermost.empty()) outermost = name;
    std::optional<Field> best;
    std::size_t most_confirmed = 0;
    for (const std::ptrdiff_t origin : origins) {
      Placer placer(wire.substr(0, payload.end), origin);
      auto root = placer.place_protocol(proto);
      const bool is_decoded = name != outermost && placer.refuted() > placer.confirmed();
      if (!root || is_decoded || placer.confirmed() <= most_confirmed) continue;
      most_confirmed = placer.confirmed();
      best = std::move(root);
    }
    if (!best) continue;
    reading.fields += most_confirmed;
    Bytes type = type_of(proto, *best);
    add_protocol(pdus, {std::move(*best), std::move(type)}, name != outermost);
  }
  return reading;
}

}  // namespace wireprobe::wireshark
