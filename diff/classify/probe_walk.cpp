#include "diff/classify/probe_walk.hpp"

#include <set>

#include "diff/classify/delays.hpp"
#include "diff/classify/faults.hpp"
#include "diff/classify/silence.hpp"

namespace wireprobe {
namespace classify {
namespace {

/// One sample, read step by step.
struct Reading {
  Sample sample;
  const JoinedTranscript* joined = nullptr;
  noise::FirstFields first_fields;
  std::span<const Entry> now;  ///< The entries of the step in hand.
  bool is_stricken = false;    ///< It has died or hung. What follows from that is no new fault.
  std::map<std::string_view, Ending> endings;  ///< Of the connections that are no longer open.
  /// Readings are still compared on a connection if they have the same number here.
  std::map<std::string_view, std::size_t> parted;
};
using Cohort = std::vector<Reading*>;

const Entry& entry_of(const Reading& reading, std::string_view conn) {
  const auto found = std::ranges::find(reading.now, conn, &Entry::conn);
  if (found != reading.now.end()) return *found;
  const auto ended = reading.endings.find(conn);
  return empty_entry(ended == reading.endings.end() ? Ending::open : ended->second);
}

template <typename Test>
const Entry* first_entry(std::span<Reading* const> cohort, Test test) {
  for (const Reading* reading : cohort) {
    if (const auto found = std::ranges::find_if(reading->now, test); found != reading->now.end())
      return &*found;
  }
  return nullptr;
}

/// An `http` or `websocket` step opens its connection anew if the server has ended it.
bool reconnects(const Step& step) {
  return std::ranges::count(step.parts, Part::Form::host, &Part::form) > 0;
}

/// Goes through a probe's steps. A sample that has died, hung or lost a connection leaves the cohort of those
/// that have not, for the probe or for that connection: what follows is a consequence of that finding.
class ProbeWalk {
 public:
  ProbeWalk(const Recording& recording, std::size_t index, const IgnoredBytes& ignored, Observations& seen)
      : recording_(recording),
        probe_(recording.probes[index]),
        index_(index),
        dissecting_(probe_, ignored),
        seen_(seen) {}

  void run(const std::vector<Sample>& samples) {
    std::vector<const Transcript*> transcripts;
    transcripts.reserve(samples.size());
    for (const Sample& sample : samples) transcripts.push_back(sample.transcript);
    const std::vector<JoinedTranscript> joined = join_delayed_steps(probe_, transcripts);
    std::vector<Reading> readings(samples.size());
    Cohort everyone;
    for (std::size_t index = 0; index < samples.size(); ++index) {
      Reading& reading = *everyone.emplace_back(&readings[index]);
      reading.sample = samples[index];
      reading.sample.first_fields = &reading.first_fields;
      if (joined.empty()) continue;
      reading.joined = &joined[index];
      reading.sample.transcript = &joined[index].transcript;
    }
    std::vector<Cohort> cohorts{everyone};
    for (step_ = 0; step_ < probe_.steps.size(); ++step_) walk_step(everyone, cohorts);
    judge_silence(probe_, index_, samples, dissecting_.dissector, seen_);
  }

 private:
  void walk_step(const Cohort& everyone, std::vector<Cohort>& cohorts) {
    const Step& step = probe_.steps[step_];
    for (Reading* reading : everyone) {
      const auto found =
          std::ranges::equal_range(reading->sample.transcript->entries, step_, {}, &Entry::step);
      reading->now = {found.begin(), found.end()};
      if (reconnects(step)) reading->parted.erase(step.conn);
    }
    if (const Entry* unmet = first_entry(everyone, [](const Entry& entry) { return !entry.unmet.empty(); }))
      judge_expectation(site(everyone, unmet->conn), seen_);
    cohorts = part_by_fault(cohorts, judge_crash, death_of);
    cohorts = part_by_fault(cohorts, judge_hang,
                            [](const Entry& entry) { return Bytes(entry.timeout ? "late" : ""); });
    for (const Cohort& cohort : cohorts) {
      std::set<std::string_view> conns;
      for (const Reading* reading : cohort) {
        for (const Entry& entry : reading->now) {
          if (cohort.size() > 1 && conns.insert(entry.conn).second) compare_connection(cohort, entry.conn);
        }
      }
    }
    for (Reading* reading : everyone) {
      for (const Entry& entry : reading->now) {
        if (entry.end != Ending::open) reading->endings[entry.conn] = entry.end;
        if (entry.end == Ending::open) reading->endings.erase(entry.conn);
      }
    }
  }

  /// Whether the one sample of a stored server is borne out by another stored server's.
  bool is_seconded(const Sample& sample, std::string_view conn) const {
    if (!sample.is_stored || sample.taken > 1) return false;
    for (std::size_t other = 0; other < recording_.servers.size(); ++other) {
      const auto& samples = recording_.captures[index_][other].samples;
      if (other == sample.server || !is_stored(recording_.servers[other]) || samples.empty()) continue;
      const Entry* entry = find_entry(samples[0], step_, conn);
      if (entry != nullptr && same_behaviour(*entry, *sample.entry)) return true;
    }
    return false;
  }

  Site site(const Cohort& cohort, std::string_view conn) const {
    Site site{probe_, index_, step_, conn};
    site.samples.reserve(cohort.size());
    for (const Reading* reading : cohort) {
      Sample& sample = site.samples.emplace_back(reading->sample);
      sample.entry = &entry_of(*reading, conn);
      sample.is_seconded = is_seconded(sample, conn);
      if (reading->joined == nullptr) continue;
      const auto found = reading->joined->earlier_bytes.find({step_, std::string(conn)});
      if (found != reading->joined->earlier_bytes.end()) sample.earlier_bytes = found->second;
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
        if (const Entry* own = first_entry({&cohort[index], 1}, is_fault)) where.samples[index].entry = own;
      }
      const Partition faults =
          partition_by(where.samples, [&](const Sample& sample) { return fault_of(*sample.entry); });
      const bool is_consequence = cohort[0]->is_stricken && judge == judge_hang && group_count(faults) == 1;
      if (!is_consequence) judge(where, seen_);
      for (std::size_t index = 0; index < cohort.size(); ++index)
        cohort[index]->is_stricken |= is_fault(*where.samples[index].entry);
      std::ranges::move(split(cohort, faults), std::back_inserter(parts));
    }
    return parts;
  }

  void compare_connection(const Cohort& cohort, std::string_view conn) {
    const auto standing = [&](const Reading* reading) {
      const auto found = reading->parted.find(conn);
      return found == reading->parted.end() ? 0 : found->second;
    };
    for (const Cohort& together : split_by(cohort, standing)) {
      Site here = site(together, conn);
      if (!probe_.steps[step_].compare) {
        const auto differs = [&](const Sample& sample) {
          return sample.index == here.samples[0].index &&
                 !same_behaviour(*sample.entry, *here.samples[0].entry);
        };
        if (std::ranges::any_of(here.samples, differs))
          ++seen_.set_aside[step_ < probe_.setup_steps ? "setup" : "compare: false"];
        continue;
      }
      compare_site(here, dissecting_, seen_);
      const Partition endings =
          partition_by(here.samples, [](const Sample& sample) { return sample.entry->end; });
      if (group_count(endings) == 1) continue;
      for (std::size_t index = 0; index < together.size(); ++index)
        together[index]->parted[conn] = partings_ + endings[index];
      partings_ += group_count(endings);
    }
  }

  const Recording& recording_;
  const Probe& probe_;
  std::size_t index_;
  Dissecting dissecting_;
  Observations& seen_;
  std::size_t step_ = 0;
  std::size_t partings_ = 1;
};

/// Adds what showed on reused servers and has no counterpart on the fresh ones.
void add_lapsed(Observations& fresh, Observations& reused) {
  std::set<std::tuple<std::size_t, std::string, Bytes>> recurring;
  for (const auto& [step, conn, topic] : fresh.noise) {
    recurring.emplace(step, conn, topic);
    // With one sample each, random bytes differ at offsets that noise does not name.
    recurring.emplace(step, conn, "noise");
  }
  for (const Observation& seen : fresh.differences)
    recurring.emplace(seen.occurrence.step, seen.occurrence.conn, seen.topic);
  for (Observation& seen : reused.differences) {
    const Occurrence& place = seen.occurrence;
    const bool may_be_noise =
        seen.kind == Kind::bytes && recurring.contains({place.step, place.conn, "noise"});
    if (may_be_noise || recurring.contains({place.step, place.conn, seen.topic})) continue;
    seen.occurrence.lapsed = true;
    fresh.differences.push_back(std::move(seen));
  }
}

}  // namespace
}  // namespace classify

Observations observe_probe(const Recording& recording, std::size_t probe, const std::vector<Rivals>& rivals,
                           const IgnoredBytes& ignored) {
  Observations seen;
  Observations on_reused;
  for (const Rivals& servers : rivals) {
    std::vector<classify::Sample> telling;
    std::vector<classify::Sample> first;
    bool any_superseded = false;
    for (const std::size_t server : servers) {
      const Capture& capture = recording.captures[probe][server];
      if (capture.samples.empty()) continue;
      const bool stored = is_stored(recording.servers[server]);
      const auto samples = telling_samples(capture);
      for (const std::size_t index : samples)
        telling.push_back({server, index, samples.size(), stored, &capture.samples[index]});
      first.push_back({server, 0, 1, stored, capture.samples.data()});
      any_superseded = any_superseded || samples[0] > 0;
    }
    classify::ProbeWalk(recording, probe, ignored, seen).run(telling);
    if (any_superseded) classify::ProbeWalk(recording, probe, ignored, on_reused).run(first);
  }
  if (!on_reused.differences.empty()) classify::add_lapsed(seen, on_reused);
  return seen;
}

}  // namespace wireprobe
