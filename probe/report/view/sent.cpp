#include "probe/report/view/sent.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "probe/protocol/conversation.hpp"
#include "probe/report/view/finding_view.hpp"
#include "probe/report/view/request_point.hpp"
#include "probe/report/view/wording.hpp"

namespace wireprobe {
namespace {

std::string_view action_words(Action action) {
  switch (action) {
    case Action::send: return "sends";
    case Action::connect: return "connects";
    case Action::shutdown: return "half-closes";
    case Action::close: return "closes";
    case Action::reset: return "resets";
    case Action::pause: return "stops reading";
    case Action::resume: return "reads again";
    case Action::wait: return "waits";
    case Action::starttls: return "starts TLS";
  }
  return "";
}

/// A payload that is too long to spell out, as its parts and how often each is repeated.
Lines outline(const Step& step, std::string_view eol, Frame frame) {
  Lines lines;
  bool is_full = false;
  for_each_part(step.parts, [&](const Part& part) {
    if (is_full) return;
    is_full = lines.size() > frame.rows;
    if (is_full) return append(lines.back(), "…", Tone::faint);
    const Bytes start = part.bytes.substr(0, frame.width).append(part.form == Part::Form::line ? eol : "");
    Line line;
    if (part.form == Part::Form::length || part.form == Part::Form::cookies ||
        part.form == Part::Form::command) {
      append(line, part.form == Part::Form::length ? "(length)" : "(computed)", Tone::remark);
    } else if (const Lines shown = excerpt(start, {}, {frame.width - 12, 1}); !shown.empty()) {
      line = shown.front();
    }
    if (part.repeat > 1) append(line, fmt::format("(×{})", part.repeat), Tone::remark);
    if (lines.empty() || columns(lines.back()) + columns(line) > frame.width) lines.emplace_back();
    lines.back().insert(lines.back().end(), line.begin(), line.end());
  });
  const std::string times = step.repeat > 1 ? fmt::format("{} times over, ", step.repeat) : "";
  add_remark(lines, {times + count_of(payload_size(step, eol), "byte"), Tone::remark}, frame.width);
  return lines;
}

Bytes bytes_of(const Probe& probe, std::size_t index, const Transcript* transcript) {
  const Step& step = probe.steps[index];
  if (transcript == nullptr) return payload(step, probe.settings.eol);
  return sent_bytes(probe, Seen{*transcript, index, step.conn}.entry());
}

/// "[Subscribe Request]", for bytes that say nothing to the eye.
std::string message_names(const Probe& probe, std::size_t index) {
  std::vector<std::string> names;
  const Dissection request = dissect_step(probe, index);
  for (const Message& message : request.messages) {
    if (!message.summary.empty()) names.push_back(shorten(one_line(message.summary), 40));
  }
  return names.empty() ? "" : "[" + listing(names, 3) + "]";
}

Lines describe_payload(const Probe& probe, std::size_t index, SentStyle style) {
  const Step& step = probe.steps[index];
  Frame frame = style.frame;
  const std::size_t size = payload_size(step, probe.settings.eol);
  bool repeats = step.repeat > 1;
  for_each_part(step.parts, [&](const Part& part) { repeats = repeats || part.repeat > 1; });
  if (size > 0x10000 || (repeats && size > frame.width)) return outline(step, probe.settings.eol, frame);
  const Bytes bytes = bytes_of(probe, index, style.transcript);
  if (bytes.empty()) return {{{"no bytes", Tone::remark}}};
  frame.hex = frame.hex || (bytes.size() > 8 && frame.rows > 1 && is_opaque(bytes));
  Lines whole = excerpt(bytes, {}, frame);
  const bool is_cut = text_of(whole.back()).ends_with("…") || whole.size() > frame.rows;
  if (!probe.settings.protocol.empty() && is_opaque(bytes))
    add_remark(whole, {message_names(probe, index), Tone::remark}, frame.width);
  if (frame.hex || is_opaque(bytes) || (!is_cut && whole.size() <= style.whole_up_to)) return whole;
  return point_of_request(bytes, probe.settings.protocol, frame);
}

}  // namespace

Lines describe_step(const Probe& probe, std::size_t index, SentStyle style) {
  const Step& step = probe.steps[index];
  const std::string who =
      step.conn.empty() || step.conn == "main" ? "" : shorten(one_line(step.conn), 20) + ": ";
  const std::size_t indent = columns(who);
  style.frame.width = std::max<std::size_t>(style.frame.width, indent + 28) - indent;
  Lines lines;
  std::vector<std::string> words;
  if (step.action == Action::send) {
    lines = describe_payload(probe, index, style);
  } else if (step.action == Action::wait) {
    words.push_back("(waits " + format_duration(step.wait) + ")");
  } else {
    words.push_back(fmt::format("({})", action_words(step.action)));
  }
  if (step.split_each) words.emplace_back("a byte at a time");
  if (!step.split.empty()) {
    std::vector<std::string> cuts;
    cuts.reserve(step.split.size());
    for (const std::size_t cut : step.split) cuts.push_back(std::to_string(cut));
    words.push_back("cut after byte " + listing(cuts));
  }
  if (step.then) words.push_back(fmt::format("then {}", action_words(*step.then)));
  add_remark(lines, {join(words, ", "), Tone::remark}, style.frame.width);
  if (indent == 0) return lines;
  for (Line& line : lines) {
    line.insert(line.begin(), {&line == lines.data() ? who : std::string(indent, ' '), Tone::faint});
  }
  return lines;
}

}  // namespace wireprobe
