#include "probe/flows/fuzz/cases/case.hpp"

#include <algorithm>
#include <map>

#include "probe/flows/fuzz/cases/request.hpp"
#include "probe/flows/fuzz/operators/operators.hpp"
#include "probe/protocol/conversation.hpp"
#include "probe/script/http_step.hpp"

namespace wireprobe {
namespace {

/// A change seldom shows later than this many steps after it.
constexpr std::size_t longest_tail = 24;

struct ConnectionState {
  bool opened = false;
  bool half_closed = false;
  bool closed = false;
  bool paused = false;
  bool encrypted = false;

  bool allows(Action action) const {
    switch (action) {
      case Action::wait: return true;
      case Action::connect: return !opened;
      case Action::send:
      case Action::shutdown: return !closed && !half_closed;
      case Action::starttls: return !closed && !half_closed && !paused && !encrypted;
      case Action::pause: return !closed && !paused;
      case Action::resume: return !closed && paused;
      case Action::close:
      case Action::reset: return !closed;
    }
    return false;
  }

  void take(Action action) {
    opened = true;
    half_closed = half_closed || action == Action::shutdown;
    closed = closed || action == Action::close || action == Action::reset;
    paused = action == Action::pause || (paused && action != Action::resume);
    encrypted = encrypted || action == Action::starttls;
  }
};

/// The probe with the real key, and with none; or nothing if it lacks the lookalike.
std::vector<Probe> key_controls(const Probe& probe, const KeySwap& swap) {
  for (const std::size_t step : mutable_steps(probe)) {
    std::vector<Probe> controls(2, probe);
    const Dissection request = dissect_step(probe, step);
    for (const Edit& edit : edits_of(request, probe.settings.eol, {})) {
      if (edit.what.name != "missing" || edit.what.place != swap.lookalike || edit.result().empty()) continue;
      if (replace_text(controls[0], step, swap.lookalike, swap.real) &&
          set_request(controls[1], step, edit.result())) {
        return controls;
      }
    }
  }
  return {};
}

}  // namespace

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

FuzzCase changed(FuzzCase input, std::size_t step, const Change& change) {
  const Probe before = input.probe;
  change.apply(input);
  make_writable(input.probe);
  if (input.probe.steps.size() == input.probe.setup_steps) input.probe = before;
  std::vector<Step>& steps = input.probe.steps;
  const std::size_t same = std::ranges::mismatch(steps, before.steps).in1 - steps.begin();
  input.first_change = std::min({step, same, input.changes.empty() ? step : input.first_change});
  input.changes.push_back({change.what, {}, change.text, change.repeat});
  steps.resize(std::min(steps.size(), step + 1 + longest_tail));
  return input;
}

void make_writable(Probe& probe) {
  std::map<std::string, ConnectionState> connections;
  std::vector<Step> steps;
  for (Step& step : probe.steps) {
    ConnectionState& state = connections[step.conn];
    const bool is_empty =
        step.action == Action::send && !is_computed(step) && payload_size(step, probe.settings.eol) == 0;
    if (steps.size() >= probe.setup_steps && (is_empty || !state.allows(step.action))) continue;
    state.take(step.action);
    if (step.then) state.take(*step.then);
    if (is_computed(step) && !as_http_step(step.parts)) {
      for_each_part(step.parts, [](Part& part) {
        part.form = part.form == Part::Form::host ? Part::Form::send : part.form;
      });
    }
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
  if (cut_step(input.probe)) return {input.probe, without_cuts(input.probe)};
  std::vector<Probe> probes = input.swap ? key_controls(input.probe, *input.swap) : std::vector<Probe>();
  probes.insert(probes.begin(), input.probe);
  return probes;
}

std::pair<std::size_t, std::size_t> probe_size(const Probe& probe) {
  std::size_t bytes = 0;
  for (const Step& step : probe.steps) bytes += payload_size(step, probe.settings.eol);
  return {probe.steps.size(), bytes};
}

bool has_step(const Probe& probe, Action action) {
  return std::ranges::count(probe.steps, action, &Step::action) > 0;
}

bool is_slow(const Probe& probe) {
  const auto waits = [](const Step& step) {
    return step.action == Action::wait || step.action == Action::pause;
  };
  return probe_size(probe).second > 256 * 1024 ||
         std::any_of(probe.steps.begin() + probe.setup_steps, probe.steps.end(), waits);
}

}  // namespace wireprobe
