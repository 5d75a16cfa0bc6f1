#include "probe/model/probe.hpp"

#include <fmt/format.h>

namespace wireprobe {
namespace {

Bytes repeated(Bytes bytes, std::size_t times) {
  if (times == 1 || bytes.empty()) return bytes;
  const std::size_t total = bytes.size() * times;
  bytes.reserve(total);
  while (bytes.size() < total) bytes.append(bytes, 0, total - bytes.size());
  bytes.resize(total);
  return bytes;
}

}  // namespace

Bytes payload(const Step& step, std::string_view eol, const Values& values) {
  Bytes whole;
  for (const Part& part : step.parts) {
    const bool is_text = part.form == Part::Form::send || part.form == Part::Form::line;
    Bytes bytes = is_text ? fill(part.bytes, values) : part.bytes;
    if (part.form == Part::Form::line) bytes += eol;
    whole += repeated(std::move(bytes), part.repeat);
  }
  return repeated(std::move(whole), step.repeat);
}

Bytes sent_bytes(const Probe& probe, const Entry& entry) {
  const Step& step = probe.steps[entry.step];
  if (step.conn != entry.conn) return {};
  return entry.sent ? *entry.sent : payload(step, probe.settings.eol);
}

std::size_t step_number(const Probe& probe, std::size_t index) {
  return index < probe.setup_steps ? index + 1 : index + 1 - probe.setup_steps;
}

std::string step_label(const Probe& probe, std::size_t index) {
  return fmt::format("{}step {}", index < probe.setup_steps ? "setup " : "", step_number(probe, index));
}

std::string fingerprint(const Probe& probe) {
  std::string text;
  const auto add = [&](std::string_view tag, std::string_view value) {
    text.append(tag).append(std::to_string(value.size())).append(":").append(value);
  };
  if (probe.setup_steps > 0) add("setup", std::to_string(probe.setup_steps));
  for (const Step& step : probe.steps) {
    add(name_of(step.action), step.conn);
    if (step.action == Action::send) add("payload", payload(step, probe.settings.eol));
    if (step.action == Action::wait) add("for", std::to_string(step.wait.count()));
    for (const std::size_t cut : step.split) add("cut", std::to_string(cut));
    if (step.split_each) add("cut", "each");
    if (step.then) add("then", name_of(*step.then));
    if (step.until) add("until", *step.until);
    for (const Save& save : step.save) add("save " + save.name, save.regex);
    if (!step.expect) continue;
    if (step.expect->text) add("text", *step.expect->text);
    if (step.expect->match) add("match", *step.expect->match);
    if (step.expect->not_match) add("not", *step.expect->not_match);
    if (step.expect->end) add("end", name_of(*step.expect->end));
  }
  return stable_hash(text);
}

}  // namespace wireprobe
