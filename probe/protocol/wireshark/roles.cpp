#include "probe/protocol/wireshark/roles.hpp"

#include "probe/model/regex.hpp"

namespace wireprobe::wireshark {
namespace {

using Sort = Field::Sort;

bool has(const Regex& pattern, std::string_view text) { return pattern.search(text).has_value(); }

bool is_text(const Field& leaf) {
  return leaf.sort == Sort::text || leaf.sort == Sort::bytes || leaf.sort == Sort::coded;
}

/// A label such as "Key not found (1)", from a table of Wireshark's.
bool is_enumerated(const Field& leaf) { return !is_text(leaf) && leaf.label.ends_with(')'); }

bool is_error_code(const Field& leaf) {
  static const Regex titles(
      R"((?i)^(?:(?:error|return|reply|reason|result|exception)[ _-]?code|error|sql ?state|grpc-status)$)");
  return has(titles, leaf.title);
}

bool sounds_well(std::string_view label) {
  static const Regex words(R"((?i)\b(?:no[ _]?error|success\w*|ok|accepted|granted|normal|none)\b)");
  return has(words, label);
}

bool sounds_wrong(std::string_view label) {
  static const Regex words(
      R"((?i)(?:\b|_)(?:err|error|failure|failed|refused|rejected|denied|invalid|illegal|unsupported|bad|exists|too \w+|no such|)"
      R"(not (?:found|stored|allowed|authori[sz]ed|supported|implemented)|unknown command)\b)");
  return !sounds_well(label) && has(words, label);
}

std::optional<std::uint64_t> number_of(const Field& leaf) {
  return leaf.number ? leaf.number : whole_number<std::uint64_t>(leaf.value);
}

}  // namespace

bool is_status(const Field& leaf) {
  static const Regex titles(R"((?i)^(?::?status(?:[ _-]?code)?|code)$)");
  // PostgreSQL's "Status: Idle (73)" is a state.
  const bool is_state =
      is_enumerated(leaf) && leaf.number != 0 && !sounds_wrong(leaf.label) && !sounds_well(leaf.label);
  return is_error_code(leaf) || (has(titles, leaf.title) && !is_state);
}

bool tells_of_failure(const Field& leaf) {
  if (leaf.length || leaf.sort == Sort::unexplained) return false;
  if (is_enumerated(leaf) && leaf.label.starts_with("Failure")) return true;
  if (is_enumerated(leaf) && sounds_wrong(leaf.label) && is_status(leaf)) return true;
  const std::uint64_t number = number_of(leaf).value_or(0);
  if (number == 0 || sounds_well(leaf.label)) return false;
  if (is_error_code(leaf)) return number != 200 || is_enumerated(leaf);
  return !is_enumerated(leaf) && number >= 400 && number < 600 && is_status(leaf);
}

bool is_failure_type(std::string_view type) { return sounds_wrong(type); }

bool is_wording(const Field& leaf) {
  static const Regex titles(
      R"((?i)(?:message|msg|text|reason|reason string|detail|hint|debug data|^value)$)");
  return is_text(leaf) && has(titles, leaf.title);
}

Node::Role role_of(const Field& leaf) {
  static const Regex ids(
      R"((?i)^(?:(?:transaction|correlation|request|message|packet|thread|session|connection|process) ?id(?:entifier)?|opaque|[xp]id|key)$)");
  if (!is_text(leaf) && has(ids, leaf.title)) return Node::Role::id;
  return is_type_field(leaf.name) ? Node::Role::command : Node::Role::none;
}

}  // namespace wireprobe::wireshark
