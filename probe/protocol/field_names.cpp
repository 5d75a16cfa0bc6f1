#include "probe/protocol/field_names.hpp"

#include <algorithm>

#include "probe/model/ascii.hpp"
#include "probe/protocol/values.hpp"

namespace wireprobe {
namespace {

using Naming = Node::Naming;

/// A key that is data rather than part of the protocol: one of very many, or not a name.
bool is_data(const Node& member, const Node& parent) {
  if (parent.form != Node::Form::members || member.key.empty() || is_letter(member.key[0])) return false;
  if (parent.children.size() > 64) return true;
  if (!member.key.starts_with('[')) return false;
  const std::string_view name = std::string_view(member.key).substr(2, member.key.size() - 4);
  return name.empty() || is_digit(name[0]) || !std::ranges::all_of(name, [](char byte) {
           return is_alphanumeric(byte) || std::string_view("-_.$@").find(byte) != Bytes::npos;
         });
}

Bytes step_of(const Node& parent, const Node& child, std::size_t index, bool general) {
  constexpr std::size_t last_general_word = 9;
  if (parent.form == Node::Form::list) return general ? "[]" : "[" + std::to_string(index) + "]";
  if (parent.form == Node::Form::words) {
    return "word " + std::to_string(general ? std::min(index + 1, last_general_word) : index + 1);
  }
  return general && is_data(child, parent) ? "[*]" : brief(child.key);
}

bool starts_step(char byte) { return byte == '.' || byte == '[' || byte == ' '; }

/// Whether the pattern matches the start of the name up to a place that `may_end` allows. On a mismatch, only
/// the last star takes one more byte.
template <typename MayEnd>
bool matches_start(std::string_view pattern, std::string_view name, MayEnd may_end) {
  std::size_t in_pattern = 0;
  std::size_t in_name = 0;
  std::size_t after_star = Bytes::npos;
  std::size_t star_end = 0;
  while (in_pattern < pattern.size() || !may_end(in_name)) {
    if (in_pattern < pattern.size() && pattern[in_pattern] == '*') {
      after_star = ++in_pattern;
      star_end = in_name;
    } else if (in_pattern < pattern.size() && in_name < name.size() && pattern[in_pattern] == name[in_name]) {
      ++in_pattern;
      ++in_name;
    } else if (after_star != Bytes::npos && star_end < name.size()) {
      in_pattern = after_star;
      in_name = ++star_end;
    } else {
      return false;
    }
  }
  return true;
}

FoundField child_of(const FoundField& field, std::size_t index) {
  FoundField child{field.message, &field.node->children[index], field.node, field.name};
  extend_name(child.name, *field.node, *child.node, index);
  return child;
}

void add_all(const FoundField& field, std::vector<FoundField>& found) {
  found.push_back(field);
  for (std::size_t index = 0; index < field.node->children.size(); ++index)
    add_all(child_of(field, index), found);
}

FoundField unwrapped(FoundField field) {
  const auto& children = field.node->children;
  if (field.node->form != Node::Form::parts) return field;
  const auto inner = std::ranges::find_if(
      children, [](const Node& child) { return child.key.empty() && child.naming != Naming::absolute; });
  if (inner == children.end()) return field;
  return unwrapped(child_of(field, inner - children.begin()));
}

void add_covered(const FoundField& field, std::string_view pattern, std::vector<FoundField>& found) {
  if (!field.name.empty() && covers_field(pattern, field.name)) return found.push_back(unwrapped(field));
  for (std::size_t index = 0; index < field.node->children.size(); ++index) {
    add_covered(child_of(field, index), pattern, found);
  }
}

FoundField root_of(const Message& message) { return {&message, &message.root, nullptr, message.name}; }

}  // namespace

void extend_name(Bytes& name, const Node& parent, const Node& child, std::size_t index, bool general) {
  switch (child.naming) {
    case Naming::none: return;
    case Naming::dot:
      if (name.empty()) name = ".";
      return;
    case Naming::absolute: name = child.key; return;
    case Naming::detail:
      if (general) return;
      break;
    case Naming::step: break;
  }
  const Bytes step = step_of(parent, child, index, general);
  if (step.empty()) return;
  if (name == "." && step[0] == '.') name.clear();
  if (!name.empty() && is_letter(step[0])) name += ' ';
  name.append(step, name.empty() && step[0] == ' ' ? 1 : 0);
}

bool names_field(std::string_view pattern, std::string_view name) {
  return matches_start(pattern, name, [&](std::size_t end) { return end == name.size(); });
}

bool covers_field(std::string_view pattern, std::string_view name) {
  if (pattern == ".") return name.starts_with('.');
  return matches_start(pattern, name, [&](std::size_t end) {
    return end == name.size() || (end > 0 && starts_step(name[end]));
  });
}

std::vector<FoundField> all_fields(const Message& message) {
  std::vector<FoundField> found;
  add_all(root_of(message), found);
  return found;
}

std::vector<FoundField> find_fields(const Message& message, std::string_view pattern) {
  std::vector<FoundField> found;
  add_covered(root_of(message), pattern, found);
  return found;
}

std::vector<FoundField> find_fields(const Dissection& dissection, std::string_view pattern) {
  std::vector<FoundField> found;
  for (const Message& message : dissection.messages) add_covered(root_of(message), pattern, found);
  return found;
}

}  // namespace wireprobe
