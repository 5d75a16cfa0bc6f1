#include "probe/flows/fuzz/salt.hpp"

#include <algorithm>

#include "probe/flows/fuzz/case.hpp"
#include "probe/flows/fuzz/framing.hpp"
#include "probe/flows/fuzz/json_edits.hpp"
#include "probe/flows/fuzz/operators.hpp"
#include "probe/model/ascii.hpp"
#include "probe/model/text.hpp"

namespace wireprobe {
namespace {

bool is_name_byte(char byte) {
  return is_alphanumeric(byte) || std::string_view("_-.:/").find(byte) != std::string_view::npos;
}

bool is_name(std::string_view word) {
  return word.size() <= 64 && std::any_of(word.begin(), word.end(), is_letter) &&
         std::all_of(word.begin(), word.end(), is_name_byte);
}

/// In the order of the message.
std::vector<Span> name_spans(std::string_view message) {
  std::vector<Span> spans;
  const std::vector<Json> values = find_json(message);
  for (const Json& json : values) {
    for (const JsonNode& node : json.nodes) {
      if (node.type == JsonType::string) spans.push_back({node.span.begin + 1, node.span.end - 1});
    }
  }
  if (is_resp_array(message)) {
    for (const LengthFrame& frame : find_frames(message)) spans.push_back(frame.content);
  } else if (is_http_request(message)) {
    const std::size_t begin = message.find(' ') + 1;
    spans.push_back({begin, std::min(message.find_first_of("? ", begin), message.size())});
  } else if (values.empty()) {
    for (const Line& line : find_lines(message)) {
      const std::vector<Span> words = find_words(message, line.text);
      if (!words.empty()) spans.insert(spans.end(), words.begin() + 1, words.end());
    }
  }
  std::erase_if(spans, [&](Span span) { return !is_name(span.of(message)); });
  std::sort(spans.begin(), spans.end());
  return spans;
}

std::size_t last_salt(std::string_view bytes) {
  const std::size_t lower = bytes.rfind(salt);
  return lower != std::string_view::npos ? lower : bytes.rfind(to_upper(salt));
}

void exchange(Bytes& bytes, std::string_view from, std::string_view to) {
  const auto overwrite = [&](std::string_view old, std::string_view text) {
    for (std::size_t at = bytes.find(old); at != Bytes::npos; at = bytes.find(old, at + old.size())) {
      bytes.replace(at, old.size(), text);
    }
  };
  overwrite(from, to);
  overwrite(to_upper(from), to_upper(to));
}

}  // namespace

std::vector<Bytes> possible_names(const Probe& probe) {
  std::vector<Bytes> names;
  for (const std::size_t step : mutable_steps(probe)) {
    const Bytes message = message_of(probe, step);
    for (const Span span : name_spans(message)) names.emplace_back(span.of(message));
  }
  return names;
}

Probe salted(Probe probe, const std::vector<Bytes>& names) {
  for (const std::size_t step : mutable_steps(probe)) {
    // From the back and looking anew each time, since a length field in front may grow.
    for (std::size_t left = name_spans(message_of(probe, step)).size(); left-- > 0;) {
      const Bytes message = message_of(probe, step);
      const Span span = name_spans(message).at(left);
      if (std::find(names.begin(), names.end(), span.of(message)) == names.end()) continue;
      apply_edit(probe, step, {.span = {span.end, span.end}, .text = Bytes(salt)});
    }
  }
  return probe;
}

Probe unsalted(Probe probe) {
  for (const std::size_t step : mutable_steps(probe)) {
    for (std::size_t at = 0; (at = last_salt(message_of(probe, step))) != Bytes::npos;) {
      apply_edit(probe, step, {.span = {at, at + salt.size()}});
    }
  }
  return probe;
}

Transcript unsalted(Transcript transcript) {
  for (Entry& entry : transcript.entries) {
    for (std::size_t at = 0; (at = last_salt(entry.bytes)) != Bytes::npos;) {
      entry.bytes = replaced(entry.bytes, {at, at + salt.size()}, "");
    }
    entry.datagrams.clear();
  }
  return transcript;
}

std::vector<Span> salted_names(std::string_view message) {
  std::vector<Span> names;
  for (std::size_t at = message.find(salt); at != std::string_view::npos; at = message.find(salt, at + 1)) {
    Span name{at, at + salt.size()};
    while (name.begin > 0 && is_name_byte(message[name.begin - 1])) --name.begin;
    names.push_back(name);
  }
  return names;
}

OwnSalt::OwnSalt(std::size_t number) : own_(salt) {
  for (std::size_t index = 2; index < own_.size(); ++index, number /= 26) {
    own_[index] = static_cast<char>('a' + number % 26);
  }
}

void OwnSalt::put_into(Probe& probe) const {
  for (Step& step : probe.steps) {
    for (Part& part : step.parts) exchange(part.bytes, salt, own_);
  }
}

void OwnSalt::take_out_of(Transcript& transcript) const {
  for (Entry& entry : transcript.entries) exchange(entry.bytes, own_, salt);
}

}  // namespace wireprobe
