#include "diff/classify/silence.hpp"

#include "diff/classify/judge.hpp"
#include "diff/samples.hpp"

namespace wireprobe::classify {
namespace {

/// Silence beside any of these is only a side of another finding.
bool has_fault(const Entry& entry) { return entry.timeout || !entry.died.empty() || !entry.unmet.empty(); }

bool expects_silence(const Step& step) {
  return step.expect && (step.expect->text == "" || step.expect->end == Ending::open);
}

template <typename Test>
bool any_entry(const std::vector<Sample>& samples, Test test) {
  return std::ranges::any_of(
      samples, [&](const Sample& sample) { return std::ranges::any_of(sample.transcript->entries, test); });
}

void observe(const Site& site, const Bytes& request, Observations& seen) {
  if (ignores(site.probe.settings, Kind::silence)) {
    ++seen.set_aside[describe({.kind = Kind::silence})];
    return;
  }
  Point point =
      point_among(Kind::silence, indexes_below(site.samples.size()), Partition(site.samples.size(), 1));
  point.subject = request;
  for (Behaviour& behaviour : point.behaviours) behaviour.variant = behaviour.label = "no answer";
  Judge(site, seen).rule_fault(point);
}

/// Whether the script stops listening to the connection, or says that nothing will come, from this step on.
bool is_meant(const Probe& probe, std::size_t from, std::string_view conn) {
  bool is_paused = false;
  for (std::size_t index = 0; index < probe.steps.size(); ++index) {
    const Step& step = probe.steps[index];
    if (step.conn != conn) continue;
    if (step.action == Action::pause || step.action == Action::resume)
      is_paused = step.action == Action::pause;
    if (index >= from && expects_silence(step)) return true;
  }
  return is_paused;
}

}  // namespace

void judge_silence(const Probe& probe, std::size_t probe_index, const std::vector<Sample>& samples,
                   ProbeDissector& dissector, Observations& seen) {
  if (samples.empty() || any_entry(samples, has_fault)) return;
  const auto is_answer = [&](const Entry& entry) {
    return probe.steps[entry.step].compare && has_event(entry);
  };
  if (!any_entry(samples, is_answer)) {
    const Step* last = nullptr;
    for (const Step& step : probe.steps) {
      if (step.compare && expects_silence(step)) return;
      const bool asks = step.action == Action::send || (last == nullptr && !step.conn.empty());
      if (step.compare && asks) last = &step;
    }
    if (last == nullptr) return;
    const auto step = static_cast<std::size_t>(last - probe.steps.data());
    return observe({probe, probe_index, step, last->conn, samples}, "", seen);
  }
  const Transcript& first = *samples[0].transcript;
  for (const Dialogue& dialogue : dissector.dialogues(first)) {
    for (const Message* request : dissector.unanswered(first, dialogue.conn)) {
      const auto lacks_it_too = [&](const Sample& sample) {
        return std::ranges::count(dissector.unanswered(*sample.transcript, dialogue.conn), request->step,
                                  &Message::step) > 0;
      };
      if (!probe.steps[request->step].compare) continue;
      if (!is_meant(probe, request->step, dialogue.conn) && std::ranges::all_of(samples, lacks_it_too))
        observe({probe, probe_index, request->step, dialogue.conn, samples}, request->summary, seen);
      break;
    }
  }
}

}  // namespace wireprobe::classify
