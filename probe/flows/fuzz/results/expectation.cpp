#include "probe/flows/fuzz/results/expectation.hpp"

#include <algorithm>

#include "probe/model/regex.hpp"
#include "probe/protocol/conversation.hpp"
#include "probe/protocol/field_names.hpp"

namespace wireprobe {
namespace {

using Entries = std::vector<const Entry*>;

constexpr std::size_t longest_pattern = 200;
constexpr std::size_t most_patterns = 256;

void add_entries(Entries& entries, const Capture& capture, const Occurrence& where) {
  for (const Transcript& sample : capture.samples) {
    for (const Entry& entry : sample.entries) {
      if (entry.step == where.step && entry.conn == where.conn) entries.push_back(&entry);
    }
  }
}

/// Patterns for the fields of a reply, and then for all of it.
std::vector<std::string> patterns_of(const Bytes& bytes, std::string_view protocol) {
  std::vector<std::string> patterns;
  const auto add = [&](std::string_view before, std::string_view text, std::string_view after) {
    // The engine matches the reply as it came, before a port or a secret is given its name.
    if (text.size() > longest_pattern || text.find("${") != Bytes::npos || patterns.size() == most_patterns)
      return;
    patterns.push_back(std::string(before).append(Regex::quote(text)).append(after));
  };
  const Reply reply = dissect_reply(bytes, protocol);
  for (const Message& message : reply.messages) {
    for (const FoundField& field : all_fields(message)) {
      const Node& node = *field.node;
      const Span span{node.name.size() > 0 ? node.name.begin : node.span.begin, node.span.end};
      if (node.is_leaf() && span.begin < span.end) add("", node.source->raw(span), "");
    }
  }
  add("^", bytes, "$");
  return patterns;
}

bool holds(const Expectation& expectation, const Entry& entry) {
  if (expectation.end) return entry.end == *expectation.end;
  if (expectation.match) return Regex(*expectation.match).search(entry.bytes).has_value();
  return !Regex(*expectation.not_match).search(entry.bytes);
}

}  // namespace

std::optional<Expectation> separating_expectation(const Witness& witness) {
  const Occurrence& where = witness.difference.where;
  const Step& step = witness.trial.input.probe.steps[where.step];
  const Action last = step.then.value_or(step.action);
  if (where.conn != step.conn || last == Action::close || last == Action::reset || last == Action::pause) {
    return std::nullopt;
  }
  Entries right;
  Entries wrong;
  const std::vector<std::size_t>& culprits = where.groups[0].servers;
  for (std::size_t server = 0; server < witness.trial.recording.servers.size(); ++server) {
    const bool is_culprit = std::binary_search(culprits.begin(), culprits.end(), server);
    add_entries(is_culprit ? wrong : right, witness.trial.recording.captures[0][server], where);
    if (is_culprit) add_entries(right, witness.trial.recording.captures[1][server], where);
  }
  if (wrong.empty() || right.empty()) return std::nullopt;

  // `not` comes first: it lets a server put things right in any way, also by refusing the input.
  const std::string& protocol = witness.trial.input.probe.settings.protocol;
  std::vector<Expectation> candidates;
  for (std::string& pattern : patterns_of(wrong[0]->bytes, protocol))
    candidates.push_back({.not_match = std::move(pattern)});
  for (std::string& pattern : patterns_of(right[0]->bytes, protocol))
    candidates.push_back({.match = std::move(pattern)});
  candidates.push_back({.end = right[0]->end});
  for (const Expectation& candidate : candidates) {
    const auto meets = [&](const Entry* entry) { return holds(candidate, *entry); };
    if (std::all_of(right.begin(), right.end(), meets) && std::none_of(wrong.begin(), wrong.end(), meets)) {
      return candidate;
    }
  }
  return std::nullopt;
}

}  // namespace wireprobe
