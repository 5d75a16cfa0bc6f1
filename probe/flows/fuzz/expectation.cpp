#include "probe/flows/fuzz/expectation.hpp"

#include <algorithm>

#include "diff/classify/probe_walk.hpp"
#include "probe/flows/fuzz/framing.hpp"
#include "probe/model/regex.hpp"

namespace wireprobe {
namespace {

using Entries = std::vector<const Entry*>;

constexpr std::size_t longest_pattern = 200;
constexpr std::size_t most_lines = 64;

void add_entries(Entries& entries, const Capture& capture, const Occurrence& where) {
  for (const Transcript& sample : capture.samples) {
    if (const Entry* entry = find_entry(sample, where.step, where.conn)) entries.push_back(entry);
  }
}

/// Patterns for parts of a reply, the most readable first.
std::vector<std::string> patterns_of(std::string_view bytes) {
  std::vector<std::string> patterns;
  const auto add = [&](std::string_view before, std::string_view text, std::string_view after) {
    // The engine matches the reply as it came, before a port or a secret is given its name.
    if (text.size() > longest_pattern || text.find("${") != std::string_view::npos) return;
    patterns.push_back(std::string(before).append(Regex::quote(text)).append(after));
  };
  std::vector<Line> lines = find_lines(bytes);
  lines.resize(std::min(lines.size(), most_lines));
  for (const Line& line : lines) add("", line.text.of(bytes), "");
  for (const Line& line : lines) {
    for (const Span word : find_words(bytes, line.text)) add("", word.of(bytes), "");
  }
  add("^", bytes, "$");
  // A reply on one long line, with a clock in it, still has telling parts.
  for (std::size_t begin = 0; begin < std::min<std::size_t>(bytes.size(), 4096);) {
    const std::size_t end = std::min(bytes.find(',', begin), bytes.size());
    add("", bytes.substr(begin, end - begin), "");
    begin = end + 1;
  }
  return patterns;
}

bool holds(const Expectation& expectation, const Entry& entry) {
  if (expectation.end) return entry.end == *expectation.end;
  if (expectation.match) return Regex(*expectation.match).search(entry.bytes).has_value();
  return !Regex(*expectation.not_match).search(entry.bytes);
}

}  // namespace

std::optional<Expectation> separating_expectation(const Discovery& discovery) {
  const Occurrence& where = discovery.symptom.where;
  const Step& step = discovery.input.probe.steps[where.step];
  const Action last = step.then.value_or(step.action);
  if (where.conn != step.conn || last == Action::close || last == Action::reset || last == Action::pause) {
    return std::nullopt;
  }
  Entries right;
  Entries wrong;
  const std::vector<std::size_t>& culprits = where.groups[0].servers;
  for (std::size_t server = 0; server < discovery.evidence.servers.size(); ++server) {
    const bool is_culprit = std::binary_search(culprits.begin(), culprits.end(), server);
    add_entries(is_culprit ? wrong : right, discovery.evidence.captures[0][server], where);
    if (is_culprit) add_entries(right, discovery.evidence.captures[1][server], where);
  }
  if (wrong.empty() || right.empty()) return std::nullopt;

  // `not` comes first: it lets a server put things right in any way, also by refusing the input.
  std::vector<Expectation> candidates;
  for (std::string& pattern : patterns_of(wrong[0]->bytes))
    candidates.push_back({.not_match = std::move(pattern)});
  for (std::string& pattern : patterns_of(right[0]->bytes))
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
