#include "probe/flows/fuzz/lab.hpp"

#include <algorithm>
#include <thread>
#include <utility>

#include "probe/flows/examine.hpp"
#include "probe/flows/fuzz/salt.hpp"

namespace wireprobe {
namespace {

using Clock = std::chrono::steady_clock;

/// A clock that counts seconds has moved on by then.
constexpr Duration between_samples{1000};
/// A hang costs its whole timeout, so the script's own is kept for confirming.
constexpr Duration screening_timeout{2000};
/// Two servers that each toss a coin look steadily different once in 2^(2n-1) times with n samples. A coin in
/// a field is tossed in every case, and so gets many more tries than a race in a few.
constexpr std::size_t samples_against_race = 5;
constexpr std::size_t samples_against_coin = 12;

/// The probes of many cases, as one batch for the engine.
struct Batch {
  std::vector<Probe> probes;
  std::vector<Span> of_case;

  explicit Batch(std::span<const FuzzCase> cases) {
    for (const FuzzCase& input : cases) {
      const std::size_t begin = probes.size();
      for (Probe& probe : with_controls(input)) {
        probe.name = std::to_string(probes.size());
        probes.push_back(std::move(probe));
      }
      of_case.push_back({begin, probes.size()});
    }
  }

  std::vector<Trial> trials(std::span<const FuzzCase> cases, Recording recording) && {
    std::vector<Trial> trials(cases.size());
    for (std::size_t index = 0; index < cases.size(); ++index) {
      Recording& evidence = trials[index].evidence;
      evidence.servers = recording.servers;
      for (std::size_t probe = of_case[index].begin; probe < of_case[index].end; ++probe) {
        evidence.probes.push_back(std::move(probes[probe]));
        evidence.captures.push_back(std::move(recording.captures[probe]));
      }
      trials[index].symptoms = symptoms_of(cases[index], evidence);
    }
    return trials;
  }
};

std::size_t sample_count(const std::vector<Capture>& captures) {
  std::size_t count = 0;
  for (const Capture& capture : captures) count = std::max(count, capture.samples.size());
  return count;
}

void append_samples(std::vector<Capture>& captures, std::vector<Capture>& more) {
  for (std::size_t server = 0; server < captures.size(); ++server) {
    for (Transcript& sample : more[server].samples) captures[server].samples.push_back(std::move(sample));
  }
}

/// A coin shows as one of these kinds, and may do so before any server has been seen to toss one.
std::size_t least_samples(const Trial& trial) {
  const bool may_be_coin = std::ranges::any_of(trial.symptoms, [](const Symptom& symptom) {
    return symptom.kind == Kind::value || symptom.kind == Kind::split;
  });
  return may_be_coin ? samples_against_race : 2;
}

}  // namespace

const Symptom* Trial::showing(const Signature& signature) const {
  const auto found = std::find_if(symptoms.begin(), symptoms.end(), [&](const Symptom& symptom) {
    return symptom.signature.covers(signature);
  });
  return found == symptoms.end() ? nullptr : &*found;
}

Lab::Lab(Engine& engine, std::vector<Server> servers, bool patient)
    : engine_(engine), servers_(std::move(servers)), patient_(patient) {
  for (const Server& server : servers_) names_.push_back(server.name);
}

bool Lab::can_reuse() const {
  return std::ranges::any_of(servers_,
                             [](const Server& server) { return server.transport != Transport::stdio; });
}

std::vector<Trial> Lab::screen(std::span<const FuzzCase> cases) {
  Batch batch(cases);
  std::vector<Probe> sent = batch.probes;
  for (std::size_t index = 0; index < sent.size(); ++index) {
    OwnSalt(salts_used_ + index).put_into(sent[index]);
    Settings& settings = sent[index].settings;
    settings.timeout = std::min(settings.timeout, std::max(screening_timeout, 2 * settings.idle));
  }
  Recording recording = capture(sent, true);
  for (std::vector<Capture>& captures : recording.captures) {
    const OwnSalt own(salts_used_++);
    for (Capture& one : captures) {
      for (Transcript& sample : one.samples) own.take_out_of(sample);
    }
  }
  return std::move(batch).trials(cases, std::move(recording));
}

std::vector<Trial> Lab::try_fresh(std::span<const FuzzCase> cases) {
  Batch batch(cases);
  Recording recording = capture(batch.probes, false);
  return std::move(batch).trials(cases, std::move(recording));
}

std::vector<Trial> Lab::confirm(std::span<const FuzzCase> cases) {
  if (cases.empty() || servers_.empty()) return try_fresh(cases);
  Batch batch(cases);
  Examination examined = examine(engine_, servers_, batch.probes, {.mode = {.patient = patient_}});
  const std::vector<std::vector<Capture>>& captures = examined.recording.captures;
  const bool has_waited =
      std::any_of(captures.begin(), captures.end(), [](const auto& one) { return sample_count(one) > 1; });
  const auto resume = Clock::now() + (has_waited ? Duration() : between_samples);
  std::vector<Trial> trials =
      std::move(batch).trials(cases, take(std::move(examined.recording), examined.facts));
  const auto shows = [](const Trial& trial) { return !trial.symptoms.empty(); };
  if (std::any_of(trials.begin(), trials.end(), shows)) std::this_thread::sleep_until(resume);

  // examine() confirms a finding in one probe only, and knows nothing of controls.
  for (const std::size_t wanted : {std::size_t{2}, samples_against_race, samples_against_coin}) {
    add_samples(cases, trials, wanted);
    for (Trial& trial : trials) drop_chance(trial);
  }
  return trials;
}

void Lab::drop_chance(Trial& trial) {
  std::erase_if(trial.symptoms, [&](const Symptom& symptom) {
    if (symptom.kind != Kind::unstable) return false;
    samples_needed_ =
        std::max(samples_needed_, symptom.subject.empty() ? samples_against_race : samples_against_coin);
    return true;
  });
}

void Lab::add_samples(std::span<const FuzzCase> cases, std::vector<Trial>& trials, std::size_t wanted) {
  std::vector<Probe> probes;
  std::vector<std::vector<Capture>*> destinations;
  for (Trial& trial : trials) {
    if (wanted > std::max(samples_needed_, least_samples(trial))) continue;
    for (std::size_t probe = 0; probe < trial.evidence.probes.size() && !trial.symptoms.empty(); ++probe) {
      for (std::size_t count = sample_count(trial.evidence.captures[probe]); count < wanted; ++count) {
        probes.push_back(trial.evidence.probes[probe]);
        destinations.push_back(&trial.evidence.captures[probe]);
      }
    }
  }
  Recording more = capture(probes, false);
  for (std::size_t index = 0; index < probes.size(); ++index) {
    append_samples(*destinations[index], more.captures[index]);
  }
  for (std::size_t index = 0; index < trials.size(); ++index) {
    Trial& trial = trials[index];
    if (!trial.symptoms.empty()) trial.symptoms = symptoms_of(cases[index], trial.evidence);
  }
}

Recording Lab::sample_twice(const std::vector<Probe>& probes) {
  Recording recording = capture(probes, false);
  std::this_thread::sleep_for(between_samples);
  Recording again = capture(probes, false);
  for (std::size_t probe = 0; probe < probes.size(); ++probe) {
    append_samples(recording.captures[probe], again.captures[probe]);
  }
  return recording;
}

Recording Lab::capture(const std::vector<Probe>& probes, bool reuse) {
  if (probes.empty() || servers_.empty()) {
    return {names_, probes, std::vector(probes.size(), std::vector<Capture>(names_.size()))};
  }
  Captured captured = engine_.capture(servers_, probes, {.reuse = reuse, .patient = patient_});
  return take(std::move(captured.recording), captured.facts);
}

Recording Lab::take(Recording recording, const std::vector<ServerFacts>& facts) {
  for (std::size_t server = 0; server < facts.size(); ++server) {
    ServerFacts& known = facts_[servers_[server].name];
    if (known.program.empty()) known.program = facts[server].program;
    known.steps += facts[server].steps;
    for (const auto& [reason, count] : facts[server].waits) known.waits[reason] += count;
  }
  for (std::vector<Capture>& captures : recording.captures) {
    std::vector<Capture> all(names_.size());
    for (std::size_t server = 0; server < captures.size(); ++server) {
      for (const Transcript& sample : captures[server].samples) {
        for (const Entry& entry : sample.entries) heard_anything_ = heard_anything_ || !entry.bytes.empty();
      }
      const auto name = std::find(names_.begin(), names_.end(), recording.servers[server]);
      all[name - names_.begin()] = std::move(captures[server]);
    }
    captures = std::move(all);
  }
  for (Trouble& trouble : std::exchange(recording.trouble, {})) {
    std::erase_if(servers_, [&](const Server& server) { return server.name == trouble.server; });
    trouble_.push_back(std::move(trouble));
  }
  recording.servers = names_;
  return recording;
}

}  // namespace wireprobe
