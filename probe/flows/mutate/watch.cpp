#include "probe/flows/mutate/watch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <numeric>

#include "diff/compare.hpp"
#include "probe/flows/examine.hpp"
#include "probe/model/parallel.hpp"

namespace wireprobe {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::seconds;

/// A mutant gets this many times as long as the original took, and a margin for a busy machine.
Duration allowance(Duration cost) { return 4 * cost + seconds(1); }

constexpr std::size_t largest_batch = 8;

bool separates_two_servers(const Finding& finding) {
  if (finding.kind == Kind::unstable) return false;
  return std::ranges::any_of(finding.occurrences, [](const Occurrence& occurrence) {
    return std::ranges::none_of(occurrence.groups,
                                [](const Group& group) { return group.servers.size() == 2; });
  });
}

bool says_nothing(const Capture& capture) {
  return std::ranges::all_of(capture.samples.front().entries,
                             [](const Entry& entry) { return entry.bytes.empty(); });
}

}  // namespace

Watch::Watch(Engine& engine, Server original, std::vector<Probe> probes, bool patient)
    : engine_(engine),
      original_(std::move(original)),
      probes_(std::move(probes)),
      patient_(patient),
      costs_(probes_.size()),
      known_(probes_.size()),
      noticed_(probes_.size()) {}

Recording Watch::replay(const Server& server, std::span<const Probe> probes, CaptureMode mode) {
  mode.patient = patient_;
  return engine_.capture({&server, 1}, probes, mode).recording;
}

Recording Watch::replay_mutant(const Server& mutant, std::span<const Probe> probes) {
  return replay(mutant, probes, {.startup = allowance(std::ranges::min(costs_))});
}

void Watch::sample(const Server& unmutated, std::size_t probe, CaptureMode mode) {
  Recording recording = replay(unmutated, {&probes_[probe], 1}, mode);
  if (!recording.trouble.empty()) {
    throw Error(fmt::format("{} does not run in an unmutated copy of its folder: {}", unmutated.name,
                            recording.trouble.front().message));
  }
  const std::lock_guard lock(mutex_);
  known_[probe].samples.push_back(std::move(recording.captures[0][0].samples.front()));
}

void Watch::learn(const Server& twin, std::size_t workers) {
  std::vector<Clock::time_point> finished(probes_.size());
  for_each_parallel(probes_.size(), workers, [&](std::size_t probe, std::size_t /*worker*/) {
    const Clock::time_point start = Clock::now();
    sample(original_, probe);
    finished[probe] = Clock::now();
    costs_[probe] = std::chrono::ceil<Duration>(finished[probe] - start);
  });
  if (std::ranges::all_of(known_, says_nothing)) {
    throw Error(
        fmt::format("{} sent not one byte to any probe, so there is nothing to watch", original_.name));
  }
  for_each_parallel(probes_.size(), workers, [&](std::size_t probe, std::size_t /*worker*/) {
    const Clock::time_point later = finished[probe] + seconds(1);  // for a clock to show as noise
    sample(twin, probe, {.not_before = {&later, 1}});
    Settings& settings = probes_[probe].settings;
    settings.timeout = std::min(settings.timeout, allowance(costs_[probe]) + settings.idle);
  });
}

bool Watch::original_starts() {
  const Probe& cheapest = probes_[std::ranges::min_element(costs_) - costs_.begin()];
  return replay(original_, {&cheapest, 1}).trouble.empty();
}

Recording Watch::beside_original(const Sighting& sighting) const {
  const std::lock_guard lock(mutex_);
  return {{"original", "mutant"}, {probes_[sighting.probe]}, {{known_[sighting.probe], sighting.capture}}};
}

bool Watch::is_real(const Sighting& sighting) const {
  return std::ranges::any_of(compare(beside_original(sighting)).findings, separates_two_servers);
}

bool Watch::settle_sighting(const Server& mutant, Sighting& sighting) {
  Recording recording = beside_original(sighting);
  bool starts = true;
  // The original's samples serve all mutants, and have already shown which fields are clocks.
  settle(recording, {}, true, [&](std::span<const std::size_t> wanted) {
    const Recording more = replay_mutant(mutant, std::vector(wanted.size(), probes_[sighting.probe]));
    starts = more.trouble.empty();
    if (!starts) return;
    for (const auto& captures : more.captures)
      sighting.capture.samples.push_back(captures[0].samples.front());
    for (std::size_t count = recording.captures[0][0].samples.size(); count < sighting.capture.samples.size();
         ++count) {
      sample(original_, sighting.probe);
    }
    recording = beside_original(sighting);
  });
  return starts;
}

std::vector<std::size_t> Watch::likeliest_first(std::size_t place) const {
  std::vector<std::size_t> distances(probes_.size(), std::numeric_limits<std::size_t>::max());
  const std::lock_guard lock(mutex_);
  for (std::size_t probe = 0; probe < probes_.size(); ++probe) {
    for (const std::size_t other : noticed_[probe]) {
      distances[probe] = std::min(distances[probe], std::max(place, other) - std::min(place, other));
    }
  }
  std::vector<std::size_t> order(probes_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t probe) { return std::pair(distances[probe], costs_[probe]); });
  return order;
}

Watch::Outcome Watch::observe(const Server& mutant, std::size_t place) {
  const std::vector<std::size_t> order = likeliest_first(place);
  // Batches grow: most mutants fall to the first probe, and a survivor's waits should overlap.
  for (std::size_t done = 0; done < order.size();) {
    const std::size_t size =
        std::min({std::max(done / 2, std::size_t{1}), largest_batch, order.size() - done});
    std::vector<Probe> batch;
    for (const std::size_t probe : std::span(order).subspan(done, size)) batch.push_back(probes_[probe]);
    const Recording first = replay_mutant(mutant, batch);
    if (!first.trouble.empty()) return {.started = false};

    for (std::size_t index = 0; index < size; ++index, ++done) {
      Sighting sighting{order[done], first.captures[index][0]};
      if (!is_real(sighting)) continue;
      if (!settle_sighting(mutant, sighting)) return {.started = false};
      if (!is_real(sighting)) continue;
      const std::lock_guard lock(mutex_);
      noticed_[sighting.probe].push_back(place);
      return {.sighting = std::move(sighting)};
    }
  }
  return {};
}

}  // namespace wireprobe
