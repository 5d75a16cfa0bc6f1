#include "diff/classify/probe_walk.hpp"

#include <set>

#include "diff/classify/faults.hpp"

namespace wireprobe {
namespace {

/// One transcript, read step by step.
struct Reading {
  std::size_t server = 0;
  std::size_t sample = 0;
  const Transcript* transcript = nullptr;
  std::span<const Entry> now;  ///< The entries of the step in hand.
  bool is_stricken = false;    ///< It has died or hung. What follows from that is no new fault.
  std::map<std::string_view, Ending> endings;  ///< Of the connections that are no longer open.
};
using Cohort = std::vector<Reading*>;

const Entry& silence(Ending end) {
  static const auto entries = [] {
    std::array<Entry, names_of(Ending{}).size()> all;
    for (std::size_t index = 0; index < all.size(); ++index) all[index].end = static_cast<Ending>(index);
    return all;
  }();
  return entries[static_cast<std::size_t>(end)];
}

const Entry& entry_of(const Reading& reading, std::string_view conn) {
  const auto found = std::ranges::find(reading.now, conn, &Entry::conn);
  if (found != reading.now.end()) return *found;
  const auto ended = reading.endings.find(conn);
  return silence(ended == reading.endings.end() ? Ending::open : ended->second);
}

/// Goes through a probe's steps. A server that has died, hung or lost a connection leaves the cohort of those
/// that have not, for the probe or for that connection: what follows is a consequence of that finding.
class ProbeWalk {
 public:
  ProbeWalk(const Probe& probe, std::size_t index, const IgnoredBytes& ignored, Observations& seen)
      : probe_(probe), index_(index), ignored_(ignored), seen_(seen), requests_(probe.settings) {}

  void run(std::vector<Reading> readings) {
    Cohort everyone;
    for (Reading& reading : readings) everyone.push_back(&reading);
    std::vector<Cohort> cohorts{everyone};
    for (step_ = 0; step_ < probe_.steps.size(); ++step_) {
      requests_.add(probe_.steps[step_]);
      for (Reading& reading : readings) {
        const auto found = std::ranges::equal_range(reading.transcript->entries, step_, {}, &Entry::step);
        reading.now = {found.begin(), found.end()};
      }
      if (const Entry* unmet =
              first_entry(everyone, [](const Entry& entry) { return !entry.unmet.empty(); })) {
        judge_expectation(site(everyone, unmet->conn), seen_);
      }
      cohorts = part_by_fault(cohorts, judge_crash, death_of);
      cohorts = part_by_fault(cohorts, judge_hang,
                              [](const Entry& entry) { return Bytes(entry.timeout ? "late" : ""); });
      for (const Cohort& cohort : cohorts) compare_step(cohort);
      for (Reading& reading : readings) {
        for (const Entry& entry : reading.now) {
          if (entry.end != Ending::open) reading.endings[entry.conn] = entry.end;
        }
      }
    }
  }

 private:
  template <typename Test>
  static const Entry* first_entry(std::span<Reading* const> cohort, Test test) {
    for (const Reading* reading : cohort) {
      if (const auto found = std::ranges::find_if(reading->now, test); found != reading->now.end())
        return &*found;
    }
    return nullptr;
  }

  Site site(const Cohort& cohort, std::string_view conn) const {
    Site site{probe_, index_, step_, conn, requests_};
    site.voices.reserve(cohort.size());
    for (const Reading* reading : cohort) {
      site.voices.push_back(
          {reading->server, reading->sample, &entry_of(*reading, conn), &reading->transcript->widths});
    }
    return site;
  }

  /// A fault belongs to the step, whichever connection's entry tells of it.
  std::vector<Cohort> part_by_fault(std::vector<Cohort>& cohorts, void (*judge)(const Site&, Observations&),
                                    Bytes (*fault_of)(const Entry&)) {
    const auto is_fault = [&](const Entry& entry) { return !fault_of(entry).empty(); };
    std::vector<Cohort> parts;
    for (Cohort& cohort : cohorts) {
      const Entry* fault = first_entry(cohort, is_fault);
      if (fault == nullptr) {
        parts.push_back(std::move(cohort));
        continue;
      }
      Site where = site(cohort, fault->conn);
      for (std::size_t index = 0; index < cohort.size(); ++index) {
        if (const Entry* own = first_entry({&cohort[index], 1}, is_fault)) where.voices[index].entry = own;
      }
      const Partition faults =
          partition_by(where.voices, [&](const Voice& voice) { return fault_of(*voice.entry); });
      const bool is_consequence = cohort[0]->is_stricken && judge == judge_hang && group_count(faults) == 1;
      if (!is_consequence) judge(where, seen_);
      for (std::size_t index = 0; index < cohort.size(); ++index) {
        cohort[index]->is_stricken = cohort[index]->is_stricken || is_fault(*where.voices[index].entry);
      }
      std::ranges::move(split(cohort, faults), std::back_inserter(parts));
    }
    return parts;
  }

  void compare_step(const Cohort& cohort) {
    if (cohort.size() < 2) return;
    std::set<std::string_view> conns;
    for (const Reading* reading : cohort) {
      for (const Entry& entry : reading->now) {
        if (conns.insert(entry.conn).second) compare_connection(cohort, entry.conn);
      }
    }
  }

  void compare_connection(const Cohort& cohort, std::string_view conn) {
    const auto standing = [&](const Reading* reading) {
      const auto found = parted_.find({reading, conn});
      return found == parted_.end() ? 0 : found->second;
    };
    for (const Cohort& together : split_by(cohort, standing)) {
      Site here = site(together, conn);
      if (!probe_.steps[step_].compare) {
        const auto differs = [&](const Voice& voice) {
          return voice.sample == here.voices[0].sample &&
                 !same_behaviour(*voice.entry, *here.voices[0].entry);
        };
        if (std::ranges::any_of(here.voices, differs)) ++seen_.set_aside["compare: false"];
        continue;
      }
      compare_site(here, ignored_, seen_);
      const Partition endings =
          partition_by(here.voices, [](const Voice& voice) { return voice.entry->end; });
      if (group_count(endings) == 1) continue;
      for (std::size_t index = 0; index < together.size(); ++index)
        parted_[{together[index], conn}] = partings_ + endings[index];
      partings_ += group_count(endings);
    }
  }

  const Probe& probe_;
  std::size_t index_;
  const IgnoredBytes& ignored_;
  Observations& seen_;
  Requests requests_;
  std::size_t step_ = 0;
  /// Readings are still compared on a connection if they have the same number here.
  std::map<std::pair<const Reading*, std::string_view>, std::size_t> parted_;
  std::size_t partings_ = 1;
};

/// Adds what showed on reused servers and has no counterpart on the fresh ones.
void add_lapsed(Observations& fresh, Observations& reused) {
  std::set<std::tuple<std::size_t, std::string, Bytes>> recurring;
  for (const auto& [step, conn, topic] : fresh.noise) recurring.emplace(step, conn, topic);
  for (const Observation& seen : fresh.differences)
    recurring.emplace(seen.occurrence.step, seen.occurrence.conn, seen.topic);
  for (Observation& seen : reused.differences) {
    if (recurring.contains({seen.occurrence.step, seen.occurrence.conn, seen.topic})) continue;
    seen.occurrence.lapsed = true;
    fresh.differences.push_back(std::move(seen));
  }
}

}  // namespace

std::vector<std::size_t> telling_samples(const Capture& capture) {
  auto samples = indexes_below(capture.samples.size());
  const auto is_reused = [&](std::size_t sample) { return capture.samples[sample].reused; };
  if (!std::ranges::all_of(samples, is_reused)) std::erase_if(samples, is_reused);
  return samples;
}

const Entry* find_entry(const Transcript& transcript, std::size_t step, std::string_view conn) {
  const auto in_step = std::ranges::equal_range(transcript.entries, step, {}, &Entry::step);
  const auto found = std::ranges::find(in_step, conn, &Entry::conn);
  return found == in_step.end() ? nullptr : &*found;
}

Observations observe_probe(const Recording& recording, std::size_t probe, const std::vector<Rivals>& rivals,
                           const IgnoredBytes& ignored) {
  Observations seen;
  Observations on_reused;
  for (const Rivals& servers : rivals) {
    std::vector<Reading> telling;
    std::vector<Reading> first;
    bool any_superseded = false;
    for (const std::size_t server : servers) {
      const Capture& capture = recording.captures[probe][server];
      if (capture.samples.empty()) continue;
      const auto samples = telling_samples(capture);
      for (const std::size_t sample : samples) telling.push_back({server, sample, &capture.samples[sample]});
      first.push_back({server, 0, capture.samples.data()});
      any_superseded = any_superseded || samples[0] > 0;
    }
    ProbeWalk(recording.probes[probe], probe, ignored, seen).run(std::move(telling));
    if (any_superseded) ProbeWalk(recording.probes[probe], probe, ignored, on_reused).run(std::move(first));
  }
  if (!on_reused.differences.empty()) add_lapsed(seen, on_reused);
  return seen;
}

std::vector<Span> unsteady_among(const Recording& recording, std::size_t probe, std::size_t server,
                                 const std::vector<std::size_t>& samples, std::size_t step,
                                 std::string_view conn, const IgnoredBytes& ignored) {
  const Probe& script = recording.probes[probe];
  Requests requests(script.settings);
  Site site{script, probe, step, conn, requests};
  for (const std::size_t sample : samples) {
    const Transcript& transcript = recording.captures[probe][server].samples[sample];
    const Entry* entry = find_entry(transcript, step, conn);
    site.voices.push_back(
        {server, sample, entry != nullptr ? entry : &silence(Ending::open), &transcript.widths});
  }
  for (std::size_t index = 0; index <= step; ++index) requests.add(script.steps[index]);
  return unsteady_at(site, ignored);
}

}  // namespace wireprobe
