#pragma once

#include <map>
#include <span>
#include <unordered_map>
#include <vector>

#include "probe/model/regex.hpp"
#include "probe/protocol/tree.hpp"

namespace wireprobe {

/// The patterns of `ignore: bytes`, each compiled once. Safe to share between threads.
class IgnoredBytes {
 public:
  explicit IgnoredBytes(std::span<const Probe> probes);

  std::vector<Span> matches(const std::string& pattern, std::string_view bytes) const;

 private:
  std::map<std::string, Regex> compiled_;
};

/// How a rule is named where the report says what it hid.
Bytes describe(const IgnoreRule& rule);

/// A rule as a script has it: `field: '.items[*].id'`.
std::string rule_as_yaml(std::string_view key, std::string_view value);

bool ignores(const Settings& settings, Kind kind);

namespace classify {

/// Which nodes of the replies to one step the rules `field`, `unordered` and `preset` name.
class NamedNodes {
 public:
  explicit NamedNodes(const Settings& settings) : rules_(settings.ignore) {}

  /// A message whose outcome is decided by an ignored field loses that outcome.
  void add(Reply& reply);

  /// The description of the rule that hides the node with all below it, or nothing.
  Bytes hiding(const Node& node) const;
  bool hides(const Node& node) const { return node.hidden_by || hidden_.contains(&node); }
  /// The same for the rule that hides the order of its children, or of a message among others.
  Bytes unordering(const Node& node) const;
  Bytes unordering(const Message& message) const;

 private:
  void add(Message& message, const Node& node, const Bytes& name);

  std::span<const IgnoreRule> rules_;
  std::unordered_map<const Node*, const IgnoreRule*> hidden_;
  std::unordered_map<const Node*, const IgnoreRule*> unordered_;
};

}  // namespace classify
}  // namespace wireprobe
