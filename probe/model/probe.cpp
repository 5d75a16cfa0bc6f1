#include "probe/model/probe.hpp"

#include <fmt/format.h>

namespace wireprobe {
namespace {

/// All that payload() does not show of computed parts: what they are, and where they stand.
std::string outline_of(const std::vector<Part>& parts, std::string_view eol) {
  std::string text;
  std::size_t offset = 0;
  for (const Part& part : parts) {
    if (part.form == Part::Form::length) {
      text += fmt::format("{}:{}{:+}x{}({})({})", offset, name_of(part.spelling), part.plus, part.repeat,
                          outline_of(part.between, eol), outline_of(part.of, eol));
    } else if (part.form > Part::Form::length) {
      const char* what = part.form == Part::Form::host      ? "host"
                         : part.form == Part::Form::cookies ? "cookies"
                                                            : "command";
      text += fmt::format("{}:{}x{}({})", offset, what, part.repeat, stable_hash(part.bytes));
    }
    offset += payload_size({.parts = {part}}, eol);
  }
  return text;
}

}  // namespace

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
    if (is_computed(step)) add("computed", outline_of(step.parts, probe.settings.eol));
    if (step.action == Action::wait) add("for", std::to_string(step.wait.count()));
    for (const std::size_t cut : step.split) add("cut", std::to_string(cut));
    if (step.split_each) add("cut", "each");
    if (step.then) add("then", name_of(*step.then));
    if (step.until) add("until", *step.until);
    for (const Save& save : step.save) {
      add("save " + save.name, save.regex);
      if (!save.field.empty()) add("from", save.field);
    }
    if (!step.expect) continue;
    if (step.expect->text) add("text", *step.expect->text);
    if (step.expect->match) add("match", *step.expect->match);
    if (step.expect->not_match) add("not", *step.expect->not_match);
    if (step.expect->end) add("end", name_of(*step.expect->end));
    for (const auto& [field, value] : step.expect->fields) {
      add("field", field);
      add("is", value);
    }
  }
  return stable_hash(text);
}

}  // namespace wireprobe
