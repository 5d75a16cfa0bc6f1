#include "probe/protocol/wireshark/messages.hpp"

#include <algorithm>

#include "probe/model/text.hpp"
#include "probe/protocol/json/tree.hpp"
#include "probe/protocol/wireshark/roles.hpp"

namespace wireprobe::wireshark {
namespace {

using Sort = Field::Sort;
using Form = Node::Form;

/// Bytes that are no text are one value up to this size. Beyond it they are aligned, and marked one by one.
constexpr std::size_t widest_binary_value = 8;
constexpr std::size_t longest_identity = 80;

constexpr ChildSyntax field_syntax{.order_subject = "order of fields"};

std::size_t count_fields(const Field& field) {
  std::size_t count = 1;
  for (const Field& child : field.children) count += count_fields(child);
  return count;
}

template <typename Test>
const Field* find_leaf(const Field& field, Test test) {
  if (field.sort != Sort::group) return test(field) ? &field : nullptr;
  for (const Field& child : field.children) {
    if (const Field* found = find_leaf(child, test)) return found;
  }
  return nullptr;
}

/// For a heading, which has none: what the names below it start with. "Answers" is `dns.resp`.
std::string_view name_of(const Field& field) {
  if (!field.name.empty()) return field.name;
  const Field* named = find_leaf(
      field, [](const Field& leaf) { return !leaf.name.empty() && leaf.sort != Sort::unexplained; });
  return named == nullptr ? "" : std::string_view(named->name).substr(0, named->name.rfind('.'));
}

Bytes in_brackets(std::string_view identity) {
  return identity.empty() ? "" : "[" + printable(identity.substr(0, longest_identity)) + "]";
}

bool is_readable(std::string_view bytes) {
  return bytes.size() > 1 && is_utf8(bytes) && looks_like_text(bytes);
}

/// It says what the fields after it are about, as the name of a parameter does.
bool is_name(const Field& field) {
  return field.sort == Sort::text && is_one_of(last_word(field.name), {"name", "key"});
}

class MessageBuilder {
 public:
  MessageBuilder(const WireBytes& side, std::size_t offset, Reader& reader)
      : side_(side), offset_(offset), reader_(reader) {}

  Message build(const Pdu& pdu) {
    message_.protocol = message_.title = reader_.keep(pdu.root.name);
    message_.name = message_.fallback_name = pdu.root.name;
    message_.summary = pdu.type;
    if (!reader_.context.is_request) judge_outcome(pdu);
    message_.root = group_node(pdu.root, {});
    message_.root.type = reader_.keep(pdu.type);
    const auto name = std::ranges::find_if(pdu.root.children, is_name);
    const bool is_named = name != pdu.root.children.end() && !side_.touches_stand_in(name->span);
    message_.root.meaning = meaning_of(std::nullopt, is_named ? pdu.type + " " + name->value : pdu.type);
    return std::move(message_);
  }

 private:
  Span place(Span span) const {
    span = side_.masked_span(span);
    return {span.begin - offset_, span.end - offset_};
  }

  void judge_outcome(const Pdu& pdu) {
    const Field* status =
        find_leaf(pdu.root, [](const Field& leaf) { return is_status(leaf) && tells_of_failure(leaf); });
    const Field* sign = status != nullptr ? status : find_leaf(pdu.root, tells_of_failure);
    if (status == nullptr) status = find_leaf(pdu.root, is_status);
    if (status != nullptr) message_.code = reader_.keep(status->value);
    if (const Field* verdict = sign != nullptr ? sign : status) message_.verdict = place(verdict->span);
    const bool fails = sign != nullptr || is_failure_type(pdu.type);
    message_.outcome = fails ? Outcome::failure : status != nullptr ? Outcome::success : Outcome::other;
    if (!fails) return;
    const Field* wording = find_leaf(
        pdu.root, [](const Field& leaf) { return is_wording(leaf) && leaf.value.find(' ') != Bytes::npos; });
    if (wording != nullptr)
      message_.reason =
          reader_.source.raw(place(wording->sort == Sort::text ? wording->inner : wording->span));
    if (wording == nullptr && sign != nullptr) message_.reason = reader_.keep(sign->label);
  }

  /// `subject` says what a field with a name as vague as `mongo.element.value.int` is the value of.
  Node group_node(const Field& group, std::string_view subject) {
    Node node = reader_.node(Form::members, place(group.span));
    node.syntax = &field_syntax;
    node.meaning = meaning_of(std::nullopt, group.label);
    if (!group.identity.empty()) subject = group.identity;
    for (const Field& field : group.children) {
      Node child = field.sort == Sort::group ? group_node(field, subject) : leaf_node(field);
      name_node(child, field, subject);
      if (is_name(field)) subject = field.value;
      if (field.sort == Sort::group && !field.identity.empty()) {
        add_record(node, std::move(child));
      } else {
        node.children.push_back(std::move(child));
      }
    }
    number_duplicates(node.children);
    return node;
  }

  void name_node(Node& node, const Field& field, std::string_view subject) const {
    node.naming = Node::Naming::absolute;
    node.key = name_of(field).empty() ? message_.name : name_of(field);
    if (field.sort == Sort::unexplained) {
      // What follows another tag is of another type, and no finding of its own.
      node.leads = field.title == "tag";
      node.key += in_brackets(node.leads ? subject : "") + " (" + field.title + ")";
    } else if (field.name.empty() && !field.identity.empty() && !field.title.starts_with(field.identity)) {
      // A record below a heading is named by its data.
      node.naming = Node::Naming::detail;
      node.key = in_brackets(field.identity);
    } else if (!field.own_name.empty()) {
      node.key = field.own_name;
    } else if (!field.identity.empty()) {
      node.key += in_brackets(field.identity);
    } else if (field.name.find("value") != Bytes::npos || last_part(field.name) == "field") {
      node.key += in_brackets(subject);
    }
  }

  /// Records of one identity in a row, such as the addresses of a name, are a list, even if there is just
  /// one.
  void add_record(Node& parent, Node record) const {
    if (parent.children.empty() || parent.children.back().key != record.key ||
        parent.children.back().form != Form::list) {
      Node& list = parent.children.emplace_back(reader_.node(Form::list, record.extent, record.key));
      list.naming = record.naming;
      list.meaning = record.meaning;
    } else if (Node& list = parent.children.back(); list.children.size() < 4) {
      list.meaning = meaning_of(std::nullopt, list.meaning->label + "; " + record.meaning->label);
    }
    Node& list = parent.children.back();
    list.span.end = list.extent.end = record.extent.end;
    record.key.clear();
    record.naming = Node::Naming::none;
    list.children.push_back(std::move(record));
  }

  Node leaf_node(const Field& field) {
    Node node = reader_.node(Form::text, place(field.span));
    read_value(node, field);
    if (auto json = json_in(node, field)) return std::move(*json);
    if (field.length) {
      node.form = Form::length;
      node.implied = field.sort == Sort::unexplained;
      if (field.length->covers) add_length(node, *field.length->covers, field.length->spelling);
    } else if (is_status(field)) {
      node.kind = Kind::error_code;
    } else if (message_.outcome == Outcome::failure && is_wording(field)) {
      node.kind = Kind::error_text;
    } else {
      node.role = role_of(field);
    }
    return node;
  }

  /// A payload that is a JSON object or array gets its paths: `mqtt.msg.temperature`.
  std::optional<Node> json_in(const Node& leaf, const Field& field) {
    const bool is_payload = field.sort == Sort::bytes || field.sort == Sort::text;
    if (!is_payload || (!leaf.raw().starts_with('{') && !leaf.raw().starts_with('['))) return std::nullopt;
    Message unused;
    auto json = read_inner_json(reader_, leaf.span, unused);
    if (!json) return std::nullopt;
    message_.spacing = unused.spacing;
    Node holder = reader_.node(Form::parts, leaf.span);
    holder.extent = leaf.extent;
    holder.type = leaf.type;
    holder.children.push_back(std::move(*json));
    return holder;
  }

  void add_length(const Node& node, Span covers, StatedLength::Spelling spelling) {
    message_.lengths.push_back({.source = node.source,
                                .field = node.span,
                                .covers = place(covers),
                                .value = covers.size(),
                                .spelling = spelling});
  }

  void read_value(Node& node, const Field& field) const {
    // Wireshark has read a stand-in there, so only the masked bytes say what the value is.
    const bool is_masked = side_.touches_stand_in(field.span);
    switch (field.sort) {
      case Sort::group: break;
      case Sort::text: {
        const std::string_view wire = side_.bytes();
        node.span = place(field.inner);
        const Bytes frame = to_hex(Span{field.span.begin, field.inner.begin}.of(wire)) + "-" +
                            to_hex(Span{field.inner.end, field.span.end}.of(wire));
        if (field.inner != field.span) node.type = reader_.keep(frame);
        if (!is_masked && field.label != field.value && field.value.size() <= 4)
          node.meaning = meaning_of(std::nullopt, field.label);
        break;
      }
      case Sort::number:
      case Sort::bits:
      case Sort::coded:
        if (!is_masked) node.meaning = meaning_of(field.value, field.label, field.mask);
        break;
      case Sort::bytes:
        if (is_masked || is_readable(node.raw())) break;
        if (node.span.size() > widest_binary_value) node.form = Form::opaque;
        if (node.form != Form::opaque) node.meaning = meaning_of(Bytes(node.raw()), to_hex(node.raw()));
        break;
      case Sort::unexplained:
        node.kind = Kind::bytes;
        if (field.mask == 0) node.form = Form::opaque;
        if (field.mask != 0)
          node.meaning = meaning_of(field.value, "set in " + to_hex(node.raw()), field.mask);
        break;
    }
  }

  const WireBytes& side_;
  std::size_t offset_;
  Reader& reader_;
  Message message_;
};

}  // namespace

std::optional<Message> message_of(const Pdu& pdu, const WireBytes& side, std::size_t offset, Reader& reader) {
  if (!reader.spend(count_fields(pdu.root))) return std::nullopt;
  return MessageBuilder(side, offset, reader).build(pdu);
}

}  // namespace wireprobe::wireshark
