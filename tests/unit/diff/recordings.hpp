#pragma once

#include <string>
#include <vector>

#include "diff/compare.hpp"

namespace wireprobe {

/// Each server's replies to one request, a reply for each start.
using Replies = std::vector<std::vector<Bytes>>;

/// Adds a one-step probe. The servers are called a, b, c and so on.
inline void add_probe(Recording& recording, const Replies& replies, const Bytes& request = "request") {
  recording.probes.push_back({.name = "p" + std::to_string(recording.probes.size()),
                              .steps = {{.parts = {{Part::Form::line, request}}}}});
  std::vector<Capture>& captures = recording.captures.emplace_back();
  recording.servers.clear();
  for (const auto& starts : replies) {
    recording.servers.emplace_back(1, static_cast<char>('a' + captures.size()));
    Capture& capture = captures.emplace_back();
    for (const Bytes& bytes : starts) capture.samples.push_back({{{.conn = "main", .bytes = bytes}}});
  }
}

inline Recording recording_of(const Replies& replies, const Bytes& request = "request") {
  Recording recording;
  add_probe(recording, replies, request);
  return recording;
}

inline Entry& entry_of(Recording& recording, std::size_t server, std::size_t sample = 0) {
  return recording.captures.back()[server].samples[sample].entries[0];
}

/// Such as "reply ab|c, whitespace a|b".
inline std::string summary(const Recording& recording, const CompareOptions& options = {}) {
  std::string text;
  for (const Finding& finding : compare(recording, options).findings) {
    if (finding.accepted) continue;
    text.append(text.empty() ? "" : ", ").append(name_of(finding.kind));
    for (const auto& group : finding.groups) {
      text += &group == finding.groups.data() ? ' ' : '|';
      for (const std::size_t server : group) text += recording.servers[server];
    }
  }
  return text;
}

inline Bytes http(const std::string& status, const std::string& headers, const Bytes& body) {
  return "HTTP/1.1 " + status + "\r\n" + headers + "Content-Length: " + std::to_string(body.size()) +
         "\r\n\r\n" + body;
}

}  // namespace wireprobe
