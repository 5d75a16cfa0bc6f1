#include "probe/protocol/values.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "probe/model/ascii.hpp"
#include "probe/model/text.hpp"
#include "probe/protocol/http/url.hpp"
#include "probe/protocol/json/syntax.hpp"

namespace wireprobe {
namespace {

/// Digits with at most a sign, a point and an exponent. Unlike JSON, it allows "+1", "01", "1." and ".5".
bool is_decimal(std::string_view text) {
  std::size_t at = 0;
  const auto take = [&](std::string_view any_of) {
    const bool found = at < text.size() && any_of.find(text[at]) != Bytes::npos;
    at += found ? 1 : 0;
    return found;
  };
  const auto digits = [&] {
    const std::size_t begin = at;
    while (at < text.size() && is_digit(text[at])) ++at;
    return at - begin;
  };
  take("+-");
  std::size_t count = digits();
  if (take(".")) count += digits();
  if (count == 0) return false;
  if (take("eE")) {
    take("+-");
    if (digits() == 0) return false;
  }
  return at == text.size();
}

std::size_t mix(std::size_t seed, std::size_t value) {
  seed = (seed ^ value) * 0x9e3779b97f4a7c15;
  return seed ^ seed >> 29;
}

}  // namespace

Bytes brief(std::string_view bytes) {
  if (bytes.size() <= 200) return Bytes(bytes);
  return fmt::format("{}... ({} bytes, hash {})", bytes.substr(0, 170), bytes.size(), stable_hash(bytes));
}

Bytes decoded(const Node& node) {
  if (node.form == Node::Form::ignored) return Bytes(ignored_placeholder);
  if (node.meaning && node.meaning->value) return *node.meaning->value;
  const bool is_quoted = node.form == Node::Form::quoted;
  const bool is_whole = !node.source->touches_ignored(node.span);
  if (is_whole && is_quoted) return decode_json_string(node.raw());
  Bytes text = is_whole ? Bytes(node.raw()) : node.source->blanked(node.span);
  if (node.form == Node::Form::escaped) return decode_form_text(text);
  // A match may have cut an escape in two, or taken a quote.
  return is_quoted && parse_json(text) ? decode_json_string(text) : text;
}

Bytes encoded(const Node& node, std::string_view value) {
  if (node.form == Node::Form::quoted) return encode_json_string(value);
  return node.form == Node::Form::escaped ? encode_form_text(value) : Bytes(value);
}

Bytes shown_value(const Node& node) {
  if (!node.meaning) return brief(node.raw());
  if (!node.meaning->label.empty()) return brief(node.meaning->label);
  return brief(node.meaning->value ? *node.meaning->value : node.raw());
}

Bytes spelling_key(const Node& leaf) {
  if (leaf.source->touches_ignored(leaf.span)) return brief(leaf.source->blanked(leaf.span));
  if (!leaf.meaning || leaf.meaning->mask == 0) return brief(leaf.raw());
  Bytes own(leaf.raw());
  std::uint64_t mask = leaf.meaning->mask;
  for (auto byte = own.rbegin(); byte != own.rend(); ++byte, mask >>= 8)
    *byte = static_cast<char>(*byte & mask);
  return brief(own);
}

Bytes number_key(std::string_view text) {
  if (text.size() > 2000) return {};
  if (!is_decimal(text)) {
    const bool has_sign = text.starts_with('-') || text.starts_with('+');
    const std::string word = to_lower(text.substr(has_sign ? 1 : 0, 9));
    if (word == "nan") return "nan";
    if (word == "inf" || word == "infinity") return text[0] == '-' ? "-inf" : "inf";
    return {};
  }
  std::string exact = exact_decimal(text);
  if (exact.find("e-") == Bytes::npos) return exact;
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  if (std::from_chars(text.begin(), text.end(), value).ec != std::errc()) return exact;
  std::array<char, 32> shortest{};
  const char* end = std::to_chars(shortest.begin(), shortest.end(), value, std::chars_format::scientific).ptr;
  return exact_decimal({shortest.data(), end});
}

Bytes value_key(const Node& leaf) {
  if (leaf.meaning && leaf.meaning->value) return brief(*leaf.meaning->value);
  const bool is_exact =
      leaf.form == Node::Form::opaque || leaf.kind == Kind::bytes || leaf.kind == Kind::encoding;
  if (is_exact && !leaf.source->touches_ignored(leaf.span)) return brief(leaf.raw());
  Bytes text = decoded(leaf);
  if (is_exact) return brief(text);
  // The capital sets a number apart from all other text, which is in lower case.
  if (const Bytes number = leaf.form == Node::Form::quoted ? "" : number_key(text); !number.empty()) {
    return "N" + number;
  }
  for (char& byte : text) byte = is_upper(byte) ? static_cast<char>(byte - 'A' + 'a') : byte;
  return brief(text);
}

std::size_t value_hash(const Node& node) {
  const std::hash<std::string_view> hash;
  const bool is_framing = node.follows == Node::Cause::body || node.follows == Node::Cause::coding;
  if (node.hidden_by || node.form == Node::Form::length || is_framing) return 0;
  const std::size_t own = mix(hash(node.type), hash(node.key));
  if (node.is_leaf()) return mix(own, hash(value_key(node)));
  std::size_t all = 0;
  for (const Node& child : node.children) {
    all = node.form == Node::Form::members ? all + value_hash(child) : mix(all, value_hash(child));
  }
  return mix(own, all);
}

Bytes cause_key(Node::Cause cause, const Message& message) {
  const auto content = [](const Source* body) { return body != nullptr ? body->bytes() : ""; };
  switch (cause) {
    case Node::Cause::body: return brief(content(message.body));
    case Node::Cause::coding: return brief(content(message.coded_body));
    case Node::Cause::framing: return message.states_length ? "length" : "";
    case Node::Cause::none:
    case Node::Cause::page:
    case Node::Cause::ending: break;
  }
  return {};
}

Bytes gap_subject(const Gap& gap, const Message& message) {
  switch (gap.role) {
    case Gap::Role::json_spacing: return "JSON spacing";
    case Gap::Role::blanks: return Bytes(message.title) + " blanks";
    case Gap::Role::line_end: return Bytes(message.title) + " line ends";
  }
  return {};
}

}  // namespace wireprobe
