#include "probe/flows/fuzz/case.hpp"

#include <algorithm>
#include <map>

#include "probe/flows/fuzz/keys.hpp"

namespace wireprobe {
namespace {

constexpr std::size_t largest_message = 256 * 1024;
constexpr std::size_t shortest_run = 48;

std::size_t payload_size(const Step& step) {
  std::size_t size = 0;
  for (const Part& part : step.parts) size += (part.bytes.size() + 1) * part.repeat;
  return size * step.repeat;
}

/// The bytes at the start of `rest` as one short unit many times over, if they are that.
std::optional<Part> leading_run(std::string_view rest) {
  for (std::size_t width = 1; width <= 8 && width * 2 <= rest.size(); ++width) {
    std::size_t length = width;
    while (length < rest.size() && rest[length] == rest[length - width]) ++length;
    if (length >= shortest_run) return Part{Part::Form::send, Bytes(rest.substr(0, width)), length / width};
  }
  return std::nullopt;
}

struct ConnectionState {
  bool opened = false;
  bool half_closed = false;
  bool closed = false;
  bool paused = false;

  bool allows(Action action) const {
    switch (action) {
      case Action::wait: return true;
      case Action::connect: return !opened;
      case Action::send:
      case Action::shutdown: return !closed && !half_closed;
      case Action::pause: return !closed && !paused;
      case Action::resume: return !closed && paused;
      default: return !closed;
    }
  }

  void take(Action action) {
    opened = true;
    half_closed = half_closed || action == Action::shutdown;
    closed = closed || action == Action::close || action == Action::reset;
    paused = action == Action::pause || (paused && action != Action::resume);
  }
};

}  // namespace

void FuzzCase::note_change(std::size_t step, std::string_view name, std::string_view where) {
  first_change = changes == 0 ? step : std::min(first_change, step);
  if (changes++ > 0) return;
  change = name;
  place = where;
}

FuzzCase seed_case(const Probe& probe) {
  FuzzCase seed{probe, probe.name};
  seed.probe.note.clear();
  seed.probe.rule.clear();
  for (std::size_t index = probe.setup_steps; index < probe.steps.size(); ++index) {
    seed.probe.steps[index].expect.reset();
    seed.probe.steps[index].until.reset();
  }
  return seed;
}

bool is_mutable(const Probe& probe, std::size_t step) {
  return step >= probe.setup_steps && probe.steps[step].action == Action::send &&
         payload_size(probe.steps[step]) <= largest_message;
}

std::vector<std::size_t> mutable_steps(const Probe& probe) {
  std::vector<std::size_t> steps;
  for (std::size_t index = probe.setup_steps; index < probe.steps.size(); ++index) {
    if (is_mutable(probe, index)) steps.push_back(index);
  }
  return steps;
}

Bytes message_of(const Probe& probe, std::size_t step) {
  return payload(probe.steps[step], probe.settings.eol);
}

void set_message(Probe& probe, std::size_t step, std::string_view message) {
  const Bytes& eol = probe.settings.eol;
  const bool is_line =
      !eol.empty() && message.ends_with(eol) && message.find(eol) == message.size() - eol.size();
  if (is_line) message.remove_suffix(eol.size());
  std::vector<Part> parts(1);
  while (!message.empty()) {
    if (const auto run = leading_run(message)) {
      if (parts.back().bytes.empty()) parts.pop_back();
      parts.insert(parts.end(), {*run, Part{}});
      message.remove_prefix(run->bytes.size() * run->repeat);
    } else {
      parts.back().bytes += message[0];
      message.remove_prefix(1);
    }
  }
  if (is_line) parts.back().form = Part::Form::line;
  if (parts.size() > 1 && parts.back() == Part{}) parts.pop_back();
  probe.steps[step].parts = std::move(parts);
  probe.steps[step].repeat = 1;
}

void apply_edit(Probe& probe, std::size_t step, const Edit& edit) {
  const Bytes before = message_of(probe, step);
  const Bytes after = edited(before, edit);
  std::vector<std::size_t>& cuts = probe.steps[step].split;
  for (std::size_t& cut : cuts) {
    if (cut >= edit.span.end && cut > edit.span.begin) {
      cut = cut + after.size() - before.size();
    } else {
      cut = std::min(cut, edit.span.begin);
    }
  }
  if (edit.cut) cuts = {edited_offset(before, edit) + *edit.cut};
  // Offsets count the filled payload, so only those before the first name are sure to lie inside it.
  const std::size_t limit = std::min(after.size(), after.find("${"));
  std::erase_if(cuts, [&](std::size_t cut) { return cut == 0 || cut >= limit; });
  cuts.erase(std::unique(cuts.begin(), cuts.end()), cuts.end());
  set_message(probe, step, after);
}

void drop_impossible_steps(Probe& probe) {
  std::map<std::string, ConnectionState> connections;
  std::vector<Step> steps;
  for (Step& step : probe.steps) {
    ConnectionState& state = connections[step.conn];
    const bool is_empty =
        step.action == Action::send && payload_size(step) == 1 && payload(step, probe.settings.eol).empty();
    if (steps.size() >= probe.setup_steps && (is_empty || !state.allows(step.action))) continue;
    state.take(step.action);
    if (step.then) state.take(*step.then);
    steps.push_back(std::move(step));
  }
  probe.steps = std::move(steps);
}

std::optional<std::size_t> cut_step(const Probe& probe) {
  for (std::size_t index = probe.setup_steps; index < probe.steps.size(); ++index) {
    if (probe.steps[index].split_each || !probe.steps[index].split.empty()) return index;
  }
  return std::nullopt;
}

Probe without_cuts(Probe probe) {
  for (std::size_t index = probe.setup_steps; index < probe.steps.size(); ++index) {
    probe.steps[index].split.clear();
    probe.steps[index].split_each = false;
  }
  return probe;
}

std::vector<Probe> with_controls(const FuzzCase& input) {
  const Probe& probe = input.probe;
  if (cut_step(probe)) return {probe, without_cuts(probe)};
  if (!input.swap) return {probe};
  for (const std::size_t step : mutable_steps(probe)) {
    const Bytes message = message_of(probe, step);
    for (const KeyedMember& field : find_fields(message)) {
      if (field.key.of(message) != input.swap->lookalike) continue;
      std::vector<Probe> probes(3, probe);
      set_message(probes[1], step, replaced(message, field.key, input.swap->real));
      set_message(probes[2], step, replaced(message, field.removable, ""));
      return probes;
    }
  }
  return {probe};
}

std::pair<std::size_t, std::size_t> probe_size(const Probe& probe) {
  std::size_t bytes = 0;
  for (const Step& step : probe.steps) bytes += payload_size(step);
  return {probe.steps.size(), bytes};
}

bool is_slow(const Probe& probe) {
  const auto waits = [](const Step& step) {
    return step.action == Action::wait || step.action == Action::pause;
  };
  return probe_size(probe).second > 256 * 1024 ||
         std::any_of(probe.steps.begin() + probe.setup_steps, probe.steps.end(), waits);
}

}  // namespace wireprobe
