#include "probe/flows/examine.hpp"

#include <malloc.h>

#include <algorithm>

#include "diff/confirm.hpp"
#include "diff/lone_server.hpp"

namespace wireprobe {
namespace {

using namespace std::chrono_literals;

constexpr Duration confirmation_gap = 1s;  // long enough for a clock that counts seconds to move

bool has_death(const Capture& capture) {
  return std::ranges::any_of(capture.samples, [](const Transcript& sample) {
    return std::ranges::any_of(sample.entries, [](const Entry& entry) { return !entry.died.empty(); });
  });
}

bool repeats_itself(const Capture& capture) {
  return capture.samples.size() > 1 &&
         std::ranges::equal(capture.samples[0].entries, capture.samples[1].entries, same_behaviour);
}

/// Adds samples to a first capture, from fresh starts of each server that is not in trouble.
class Sampler {
 public:
  Sampler(Engine& engine, std::span<const Server> servers, const CaptureMode& mode, Captured& captured)
      : engine_(engine),
        servers_(servers),
        mode_(mode),
        captured_(captured),
        recording_(captured.recording) {}

  void add_samples(std::span<const std::size_t> probes) {
    std::vector<std::size_t> skipping;
    std::vector<std::size_t> patient;
    for (const std::size_t probe : probes) (needs_patience(probe) ? patient : skipping).push_back(probe);
    if (!skipping.empty()) add_samples(skipping, false);
    if (!patient.empty()) add_samples(patient, true);
  }

 private:
  std::span<const Capture> live_captures(std::size_t probe) const {
    return std::span(recording_.captures[probe]).first(servers_.size());
  }

  /// A crash must not be our doing. Nor must a difference, where time passed for only some servers; but once
  /// a patient sample has repeated the first, the pace is known not to matter.
  bool needs_patience(std::size_t probe) const {
    if (mode_.patient || std::ranges::any_of(live_captures(probe), has_death)) return true;
    return captured_.uneven_pace[probe] && !std::ranges::all_of(live_captures(probe), repeats_itself);
  }

  void add_samples(const std::vector<std::size_t>& chosen, bool patient) {
    std::vector<Server> sound;
    std::vector<std::size_t> columns;
    for (std::size_t server = 0; server < servers_.size(); ++server) {
      if (std::ranges::count(recording_.trouble, servers_[server].name, &Trouble::server) > 0) continue;
      sound.push_back(servers_[server]);
      columns.push_back(server);
    }
    if (sound.empty()) return;
    std::vector<Probe> probes;
    probes.reserve(chosen.size());
    std::vector<std::chrono::steady_clock::time_point> not_before;
    for (const std::size_t probe : chosen) {
      probes.push_back(recording_.probes[probe]);
      const auto lacks_second = [](const Capture& capture) { return telling_samples(capture).size() == 1; };
      const bool needs_gap = std::ranges::any_of(live_captures(probe), lacks_second);
      not_before.push_back(needs_gap ? captured_.finished[probe] + confirmation_gap
                                     : decltype(not_before)::value_type{});
    }
    Captured more = engine_.capture(sound, probes,
                                    {.patient = patient, .startup = mode_.startup, .not_before = not_before});
    for (std::size_t row = 0; row < chosen.size(); ++row) {
      captured_.finished[chosen[row]] = more.finished[row];
      for (std::size_t column = 0; column < columns.size(); ++column) {
        std::ranges::move(more.recording.captures[row][column].samples,
                          std::back_inserter(recording_.captures[chosen[row]][columns[column]].samples));
      }
    }
    std::ranges::move(more.recording.trouble, std::back_inserter(recording_.trouble));
  }

  Engine& engine_;
  std::span<const Server> servers_;
  const CaptureMode& mode_;
  Captured& captured_;
  Recording& recording_;
};

std::size_t count_samples(const Recording& recording) {
  std::size_t count = 0;
  for (const auto& captures : recording.captures) {
    for (const Capture& capture : captures) count += capture.samples.size();
  }
  return count;
}

/// Not where the user has asked for speed, or where the server cannot be started afresh.
bool samples_alone(std::span<const Server> servers, const ExamineOptions& options) {
  return options.is_kept && options.confirm && !options.mode.reuse && servers.size() == 1 &&
         !servers[0].address;
}

}  // namespace

Comparison settle(const Recording& recording, const CompareOptions& options, bool each_probe_alone,
                  const std::function<void(std::span<const std::size_t>)>& add_samples) {
  while (true) {
    Comparison comparison = compare(recording, options);
    ::malloc_trim(0);  // The nodes of a huge reply were small blocks, which its next sample cannot use.
    const std::vector<std::size_t> wanted = samples_wanted(recording, comparison, each_probe_alone);
    if (wanted.empty()) return comparison;
    const std::size_t samples = count_samples(recording);
    const std::size_t troubles = recording.trouble.size();
    add_samples(wanted);
    if (count_samples(recording) == samples && recording.trouble.size() == troubles) return comparison;
  }
}

Examination examine(Engine& engine, std::span<const Server> servers, std::span<const Probe> probes,
                    const ExamineOptions& options) {
  Captured captured = engine.capture(servers, probes, options.mode);
  Recording& recording = captured.recording;
  if (options.stored != nullptr) append_servers(recording, *options.stored);
  Sampler sampler(engine, servers, options.mode, captured);
  if (samples_alone(servers, options)) {
    // Second samples come first, and then all the rest.
    for (int round = 0; round < 2; ++round) sampler.add_samples(samples_wanted_alone(recording));
  }
  Comparison comparison =
      !options.confirm ? compare(recording, options.compare)
                       : settle(recording, options.compare, options.each_probe_alone,
                                [&](std::span<const std::size_t> wanted) { sampler.add_samples(wanted); });
  drop_needless_clocks(recording);
  return {std::move(recording), std::move(comparison), std::move(captured.facts)};
}

std::vector<Trouble> build_servers(Engine& engine, std::vector<Server>& servers) {
  std::vector<Trouble> trouble;
  std::erase_if(servers, [&](const Server& server) {
    const auto failure = engine.build(server.name, server.build, server.folder, server.env);
    if (failure) trouble.push_back(*failure);
    return failure.has_value();
  });
  return trouble;
}

}  // namespace wireprobe
