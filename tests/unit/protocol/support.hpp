#pragma once

#include <gtest/gtest.h>

#include <string>
#include <utility>
#include <vector>

#include "probe/protocol/conversation.hpp"
#include "probe/protocol/field_names.hpp"
#include "probe/protocol/values.hpp"

namespace wireprobe {

using Texts = std::vector<Bytes>;

inline const Bytes get = "GET / HTTP/1.1\r\nHost: t\r\n\r\n";

/// A start line and headers, each with its line end, and then a right Content-Length and the body.
inline Bytes with_body(const Bytes& head, const Bytes& body) {
  return head + "Content-Length: " + std::to_string(body.size()) + "\r\n\r\n" + body;
}

inline Bytes response(const Bytes& headers, const Bytes& body = "") {
  return with_body("HTTP/1.1 200 OK\r\n" + headers, body);
}

/// The decoded values of the fields that a pattern finds.
inline Texts values_of(const Dissection& dissection, std::string_view pattern) {
  Texts values;
  for (const FoundField& field : find_fields(dissection, pattern)) values.push_back(decoded(*field.node));
  return values;
}

inline FoundField only_field(const Dissection& dissection, std::string_view pattern) {
  return find_fields(dissection, pattern).at(0);
}

/// One connection: for each step, what was sent and what came back.
struct Talk {
  Probe probe;
  Transcript transcript;

  explicit Talk(const std::vector<std::pair<Bytes, Bytes>>& steps, Settings settings = {}) {
    probe.settings = std::move(settings);
    for (const auto& [sent, received] : steps) {
      transcript.entries.push_back({.step = probe.steps.size(), .conn = "main", .bytes = received});
      probe.steps.emplace_back().parts.push_back({Part::Form::hex, sent});
    }
  }

  Conversation read() const { return std::move(dissect(probe, transcript).at(0)); }
};

}  // namespace wireprobe
