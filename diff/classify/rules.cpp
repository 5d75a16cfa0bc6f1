#include "diff/classify/rules.hpp"

#include <algorithm>

#include "probe/model/ascii.hpp"
#include "probe/protocol/field_names.hpp"

namespace wireprobe {

IgnoredBytes::IgnoredBytes(std::span<const Probe> probes) {
  for (const Probe& probe : probes) {
    for (const IgnoreRule& rule : probe.settings.ignore) {
      if (rule.bytes) compiled_.try_emplace(*rule.bytes, *rule.bytes);
    }
  }
}

std::vector<Span> IgnoredBytes::matches(const std::string& pattern, std::string_view bytes) const {
  const Regex& regex = compiled_.at(pattern);
  std::vector<Span> spans;
  for (std::size_t at = 0; at < bytes.size();) {
    const auto match = regex.search(bytes, at);
    if (!match) break;
    if (match->whole.size() > 0) spans.push_back(match->group);
    at = std::max(match->whole.end, match->whole.begin + 1);
  }
  return spans;
}

Bytes describe(const IgnoreRule& rule) {
  if (rule.bytes) return "ignore bytes: " + *rule.bytes;
  if (rule.field) return "ignore field: " + *rule.field;
  if (rule.unordered) return "ignore unordered: " + *rule.unordered;
  if (rule.kind) return "ignore kind: " + Bytes(name_of(*rule.kind));
  return "ignore preset: " + Bytes(name_of(*rule.preset));
}

std::string rule_as_yaml(std::string_view key, std::string_view value) {
  std::string text = std::string(key) + ": ";
  const auto is_plain = [](char byte) {
    return is_alphanumeric(byte) || std::string_view(" ._-").find(byte) != Bytes::npos;
  };
  const bool starts_plain =
      value.size() > 1 && (is_letter(value[0]) || (value[0] == '.' && is_letter(value[1])));
  if (starts_plain && std::ranges::all_of(value, is_plain)) return text.append(value);
  text += '\'';
  for (const char byte : value) text.append(byte == '\'' ? 2 : 1, byte);
  return text + '\'';
}

bool ignores(const Settings& settings, Kind kind) {
  return std::ranges::count(settings.ignore, kind, &IgnoreRule::kind) > 0;
}

namespace classify {

void NamedNodes::add(Reply& reply) {
  if (std::ranges::none_of(rules_, [](const IgnoreRule& rule) { return rule.field || rule.unordered; }))
    return;
  for (Message& message : reply.messages) {
    add(message, message.root, message.name);
    if (message.fallback_name != message.name) add(message, message.root, message.fallback_name);
  }
}

void NamedNodes::add(Message& message, const Node& node, const Bytes& name) {
  for (const IgnoreRule& rule : rules_) {
    if (name.empty()) break;
    if (rule.unordered && names_field(*rule.unordered, name)) unordered_.emplace(&node, &rule);
    if (!rule.field || !covers_field(*rule.field, name)) continue;
    hidden_.emplace(&node, &rule);
    const Span wire = node.source->locate(node.extent);
    const bool decides = message.verdict.size() > 0 && node.source->decoded_source() == nullptr &&
                         wire.begin <= message.verdict.begin && message.verdict.end <= wire.end;
    if (decides) message.outcome = Outcome::other;
    return;
  }
  for (std::size_t index = 0; index < node.children.size(); ++index) {
    Bytes longer = name;
    extend_name(longer, node, node.children[index], index);
    add(message, node.children[index], longer);
  }
}

Bytes NamedNodes::hiding(const Node& node) const {
  if (node.hidden_by) return describe({.preset = node.hidden_by});
  const auto found = hidden_.find(&node);
  return found == hidden_.end() ? Bytes() : describe(*found->second);
}

Bytes NamedNodes::unordering(const Node& node) const {
  const auto found = unordered_.find(&node);
  return found == unordered_.end() ? Bytes() : describe(*found->second);
}

Bytes NamedNodes::unordering(const Message& message) const {
  for (const IgnoreRule& rule : rules_) {
    if (!rule.unordered) continue;
    // The name of a message that is one list, such as SMEMBERS, means that list.
    const bool is_named = message.top().form != Node::Form::list &&
                          (unordered_.contains(&message.root) || unordered_.contains(&message.top()));
    if (is_named || names_field(*rule.unordered, message.summary)) return describe(rule);
  }
  return {};
}

}  // namespace classify
}  // namespace wireprobe
