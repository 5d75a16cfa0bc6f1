#include "diff/advice.hpp"

#include "probe/model/ascii.hpp"

namespace wireprobe {
namespace {

constexpr std::size_t longest_context = 40;

/// The bytes before a mark, back to the start of its name or its line.
std::string_view lead_in(std::string_view bytes, std::size_t mark) {
  std::string_view before = bytes.substr(0, mark);
  before.remove_prefix(before.size() - std::min(before.size(), longest_context));
  // In RESP the line before gives a length, which varies with the value.
  const std::size_t start = before.find_last_of("\n,{");
  return start == Bytes::npos ? before : before.substr(start + 1);
}

/// Patterns that may take in the marked value, the narrowest first.
std::vector<std::string> patterns_for(std::string_view bytes, Span mark) {
  std::string_view context = lead_in(bytes, mark.begin);
  if (const auto colon = context.rfind("\":"); colon != Bytes::npos) {
    const std::string key = Regex::quote(context.substr(context.find('"'), colon + 1 - context.find('"')));
    return {key + R"(\s*:\s*("(?:[^"\\]|\\.)*"|[^,}\]\s]+))", key + R"(\s*:\s*\[([^\]]*))"};
  }
  if (const auto colon = context.find(':'); colon != Bytes::npos && colon > 0 && bytes.starts_with("HTTP/")) {
    return {"(?i)\\n" + Regex::quote(context.substr(0, colon)) + ":[ \\t]*([^\\r\\n]*)"};
  }
  std::vector<std::string> patterns;
  if (!context.empty()) {
    patterns.push_back(Regex::quote(context) + "(\\S*)");
    patterns.push_back(Regex::quote(context) + "([^\\r\\n]*)");
  }
  // A RESP aggregate, known by its first line.
  const std::string_view first_line = bytes.substr(0, bytes.find('\n') + 1);
  if (first_line.size() > 2 && first_line.size() < 12 && is_digit(first_line[1])) {
    patterns.push_back("(?s)^" + Regex::quote(first_line) + "(.*)");
  }
  return patterns;
}

std::string single_quoted(std::string_view text) {
  std::string quoted = "'";
  for (const char byte : text) quoted.append(byte == '\'' ? 2 : 1, byte);
  return quoted + "'";
}

}  // namespace

std::string silencing_rule(const Recording& recording, const Observation& unstable,
                           const std::vector<Rivals>& rivals) {
  const Occurrence& place = unstable.occurrence;
  const std::string_view variant = unstable.positions.front().variant;
  const auto kind = from_name<Kind>(variant.substr(0, variant.find(' ')));
  if (kind >= Kind::number) return "kind: " + std::string(name_of(*kind));

  const Group& group = place.groups.front();
  const Capture& capture = recording.captures[place.probe][group.servers.front()];
  const Entry* entry = find_entry(capture.samples[group.sample(0)], place.step, place.conn);
  if (entry == nullptr || group.marks.front().empty() || entry->bytes.size() > 1 << 20)
    return "kind: unstable";
  Recording trial{recording.servers, {recording.probes[place.probe]}, {recording.captures[place.probe]}};
  const auto count_here = [&] {
    const auto seen = observe_probe(trial, 0, rivals, IgnoredBytes(trial.probes));
    return std::ranges::count_if(seen.differences, [&](const Observation& other) {
      return other.occurrence.step == place.step && other.occurrence.conn == place.conn;
    });
  };
  const auto before = count_here();
  trial.probes[0].settings.ignore.emplace_back();
  for (const std::string& pattern : patterns_for(entry->bytes, group.marks.front().front())) {
    trial.probes[0].settings.ignore.back().bytes = pattern;
    if (count_here() < before) return "bytes: " + single_quoted(pattern);
  }
  return "kind: unstable";
}

}  // namespace wireprobe
