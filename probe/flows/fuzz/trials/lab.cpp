#include "probe/flows/fuzz/trials/lab.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "probe/flows/examine.hpp"
#include "probe/flows/fuzz/cases/salt.hpp"
#include "probe/flows/fuzz/trials/controls.hpp"
#include "probe/model/parallel.hpp"

namespace wireprobe {
namespace {

/// A request with no answer costs its whole timeout, so the script's own is kept for confirming.
constexpr Duration screening_timeout{1000};
/// Skipped time costs a wake-up for each tick of a server's timers.
constexpr Duration screening_idle{100};

/// The probes of many cases, as one batch for the engine.
struct Batch {
  std::vector<FuzzCase> cases;
  std::vector<Probe> probes;
  std::vector<Span> of_case;

  explicit Batch(std::vector<FuzzCase> all) : cases(std::move(all)) {
    for (const FuzzCase& input : cases) {
      const std::size_t begin = probes.size();
      for (Probe& probe : with_controls(input)) {
        probe.name = std::to_string(probes.size());
        probes.push_back(std::move(probe));
      }
      of_case.push_back({begin, probes.size()});
    }
  }

  std::vector<Trial> trials(Recording recording) && {
    std::vector<Trial> trials(cases.size());
    for_each_parallel(cases.size(), usable_cores(), [&](std::size_t index, std::size_t /*worker*/) {
      Recording own{recording.servers};
      for (std::size_t probe = of_case[index].begin; probe < of_case[index].end; ++probe) {
        own.probes.push_back(std::move(probes[probe]));
        own.captures.push_back(std::move(recording.captures[probe]));
      }
      trials[index] = judged(std::move(cases[index]), std::move(own));
    });
    return trials;
  }
};

void append_samples(Capture& capture, Capture& more) {
  std::ranges::move(more.samples, std::back_inserter(capture.samples));
}

/// One server of each group in which the trial puts them. The others add no difference, only names.
ServerSet representatives_of(const Trial& trial) {
  std::set<std::size_t> servers;
  for (const Difference& difference : trial.differences) {
    if (!needs_control(difference.kind))
      std::ranges::copy(difference.needed_servers(), std::inserter(servers, servers.end()));
  }
  return {servers.begin(), servers.end()};
}

bool has_bytes(const Capture& capture) {
  return !capture.samples.empty() && std::ranges::any_of(capture.samples[0].entries, [](const Entry& entry) {
    return !entry.bytes.empty();
  });
}

}  // namespace

Lab::Lab(Engine& engine, std::vector<Server> servers, bool patient)
    : engine_(engine), servers_(std::move(servers)), patient_(patient), facts_(servers_.size()) {
  for (const Server& server : servers_) {
    sound_.push_back(names_.size());
    names_.push_back(server.name);
  }
}

std::size_t Lab::waited_steps() const {
  std::size_t steps = 0;
  for (const ServerFacts& facts : facts_) {
    for (const auto& [reason, count] : facts.waits) steps += count;
  }
  return steps;
}

bool Lab::can_reuse() const {
  return std::ranges::any_of(servers_,
                             [](const Server& server) { return server.transport != Transport::stdio; });
}

std::vector<Trial> Lab::screen(std::vector<FuzzCase> cases, const ServerSet& servers) {
  Batch batch(std::move(cases));
  std::vector<Probe> sent = batch.probes;
  for (std::size_t index = 0; index < sent.size(); ++index) {
    OwnSalt(salts_used_ + index).put_into(sent[index]);
  }
  for (std::size_t index = 0; index < batch.cases.size(); ++index) {
    const bool is_prompt = prompt_seeds_.contains(batch.cases[index].seed);
    for (Probe& probe : std::span(sent).subspan(batch.of_case[index].begin, batch.of_case[index].size())) {
      Settings& settings = probe.settings;
      settings.timeout = std::min(settings.timeout, std::max(screening_timeout, 2 * settings.idle));
      if (is_prompt) settings.idle = std::min(settings.idle, screening_idle);
    }
  }
  Recording recording = capture(sent, servers, Sampling::reused);
  for (std::vector<Capture>& captures : recording.captures) {
    const OwnSalt own(salts_used_++);
    for (Capture& one : captures) {
      for (Transcript& sample : one.samples) own.take_out_of(sample);
    }
  }
  return std::move(batch).trials(std::move(recording));
}

void Lab::note_prompt_seeds(const std::vector<Trial>& screened) {
  std::vector<const Trial*> unhurried;
  std::vector<FuzzCase> seeds;
  for (const Trial& trial : screened) {
    const FuzzCase& input = trial.input;
    if (!input.changes.empty() || !input.word.empty() || input.is_random ||
        !prompt_seeds_.insert(input.seed).second)
      continue;
    unhurried.push_back(&trial);
    seeds.push_back(input);
  }
  const std::vector<Trial> hurried = screen(std::move(seeds), sound_);
  for (std::size_t index = 0; index < hurried.size(); ++index) {
    if (hurried[index].answers != unhurried[index]->answers) prompt_seeds_.erase(hurried[index].input.seed);
  }
}

std::vector<Trial> Lab::sample_twice(std::vector<FuzzCase> cases, const ServerSet& servers) {
  Batch batch(std::move(cases));
  Recording recording = sample_afresh(batch.probes, servers, 2);
  return std::move(batch).trials(std::move(recording));
}

void Lab::settle(const std::vector<Trial*>& trials) {
  std::vector<ServerSet> settled(trials.size());
  for (bool is_open = true; is_open;) {
    std::map<ServerSet, std::vector<Trial*>> by_servers;
    for (std::size_t index = 0; index < trials.size(); ++index) {
      ServerSet servers;
      std::ranges::set_union(settled[index], representatives_of(*trials[index]), std::back_inserter(servers));
      if (servers != settled[index]) by_servers[servers].push_back(trials[index]);
      settled[index] = std::move(servers);
    }
    for (const auto& [servers, alike] : by_servers) settle_between(servers, alike);
    is_open = !by_servers.empty();
  }
  for (Trial* trial : trials) {
    for (std::set<std::size_t> done;;) {
      const auto own = std::ranges::find_if(trial->differences, needs_control, &Difference::kind);
      if (own == trial->differences.end() || !done.insert(own->needed_servers()[0]).second) break;
      settle_against_control(own->needed_servers()[0], *trial);
    }
  }
}

void Lab::settle_between(const ServerSet& servers, const std::vector<Trial*>& trials) {
  std::vector<Probe> probes;
  probes.reserve(trials.size());
  for (const Trial* trial : trials) probes.push_back(trial->recording.probes[0]);
  Recording recording = capture(probes, servers, Sampling::settled);
  for (std::size_t index = 0; index < trials.size(); ++index) {
    Trial& trial = *trials[index];
    for (const std::size_t server : servers)
      trial.recording.captures[0][server] = std::move(recording.captures[index][server]);
    trial = judged(std::move(trial.input), std::move(trial.recording));
  }
}

void Lab::settle_against_control(std::size_t server, Trial& trial) {
  auto& captures = trial.recording.captures;
  Recording view{{"case", "control"},
                 {trial.recording.probes[0]},
                 {as_two_servers(captures[0][server], captures[1][server])}};
  wireprobe::settle(view, {}, true, [&](std::span<const std::size_t> wanted) {
    Recording more = sample_afresh(trial.recording.probes, {server}, wanted.size());
    for (std::size_t probe = 0; probe < captures.size(); ++probe)
      append_samples(captures[probe][server], more.captures[probe][server]);
    view.captures[0] = as_two_servers(captures[0][server], captures[1][server]);
  });
  trial = judged(std::move(trial.input), std::move(trial.recording));
}

Recording Lab::sample_afresh(const std::vector<Probe>& probes, const ServerSet& servers, std::size_t times) {
  std::vector<Probe> repeated;
  for (std::size_t time = 0; time < times; ++time)
    repeated.insert(repeated.end(), probes.begin(), probes.end());
  Recording recording = capture(repeated, servers, Sampling::fresh);
  for (std::size_t row = probes.size(); row < repeated.size(); ++row) {
    for (const std::size_t server : servers)
      append_samples(recording.captures[row % probes.size()][server], recording.captures[row][server]);
  }
  recording.captures.resize(probes.size());
  return recording;
}

Recording Lab::capture(const std::vector<Probe>& probes, ServerSet servers, Sampling sampling) {
  std::erase_if(servers, [&](std::size_t server) { return !std::ranges::binary_search(sound_, server); });
  Recording all{names_, {}, std::vector(probes.size(), std::vector<Capture>(names_.size()))};
  if (probes.empty() || servers.empty()) return all;
  std::vector<Server> chosen;
  for (const std::size_t server : servers) chosen.push_back(servers_[server]);
  const CaptureMode mode{
      .reuse = sampling == Sampling::reused, .patient = patient_, .skip_only = sampling == Sampling::reused};
  Examination result;
  if (sampling == Sampling::settled) {
    result = examine(engine_, chosen, probes, {.mode = mode, .each_probe_alone = true});
  } else {
    Captured captured = engine_.capture(chosen, probes, mode);
    result = {.recording = std::move(captured.recording), .facts = std::move(captured.facts)};
  }
  for (std::size_t column = 0; column < servers.size(); ++column) {
    ServerFacts& facts = facts_[servers[column]];
    if (facts.program.empty()) facts.program = result.facts[column].program;
    facts.steps += result.facts[column].steps;
    facts.cures.merge(result.facts[column].cures);
    for (const auto& [reason, count] : result.facts[column].waits) facts.waits[reason] += count;
    for (std::size_t probe = 0; probe < probes.size(); ++probe) {
      heard_anything_ = heard_anything_ || has_bytes(result.recording.captures[probe][column]);
      all.captures[probe][servers[column]] = std::move(result.recording.captures[probe][column]);
    }
  }
  for (Trouble& trouble : result.recording.trouble) {
    std::erase_if(sound_, [&](std::size_t server) { return names_[server] == trouble.server; });
    trouble_.push_back(std::move(trouble));
  }
  return all;
}

}  // namespace wireprobe
