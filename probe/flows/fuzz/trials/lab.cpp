#include "probe/flows/fuzz/trials/lab.hpp"

#include <algorithm>

#include "probe/flows/examine.hpp"
#include "probe/flows/fuzz/cases/salt.hpp"
#include "probe/flows/fuzz/trials/controls.hpp"
#include "probe/model/parallel.hpp"

namespace wireprobe {
namespace {

/// A request with no answer costs its whole timeout, so the script's own is kept for confirming.
constexpr Duration screening_timeout{1000};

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

void settle(Recording& recording, const std::function<void(std::span<const std::size_t>)>& add_samples) {
  for (std::size_t round = 0;; ++round) {
    const std::vector<std::size_t> wanted = probes_to_confirm(recording, compare(recording), round);
    if (wanted.empty()) return;
    add_samples(wanted);
  }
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
    Settings& settings = sent[index].settings;
    settings.timeout = std::min(settings.timeout, std::max(screening_timeout, 2 * settings.idle));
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

std::vector<Trial> Lab::confirm(std::vector<FuzzCase> cases, const ServerSet& servers) {
  Batch batch(std::move(cases));
  Recording recording = capture(batch.probes, servers, Sampling::settled);
  std::vector<Trial> trials = std::move(batch).trials(std::move(recording));
  for (Trial& trial : trials) settle_controls(trial);
  return trials;
}

void Lab::settle_controls(Trial& trial) {
  const auto own = std::ranges::find_if(trial.differences, needs_control, &Difference::kind);
  if (own == trial.differences.end()) return;
  Recording& recording = trial.recording;
  for (const std::size_t server : own->where.groups[0].servers) {
    Recording view{{"case", "control"}, {recording.probes[0]}, {{}}};
    const auto update_view = [&] {
      view.captures[0] = as_two_servers(recording.captures[0][server], recording.captures[1][server]);
    };
    update_view();
    settle(view, [&](std::span<const std::size_t> wanted) {
      std::vector<Probe> probes;
      for (std::size_t count = 0; count < wanted.size(); ++count)
        probes.insert(probes.end(), recording.probes.begin(), recording.probes.end());
      Recording more = capture(probes, {server}, Sampling::fresh);
      for (std::size_t index = 0; index < probes.size(); ++index) {
        std::ranges::move(
            more.captures[index][server].samples,
            std::back_inserter(recording.captures[index % recording.probes.size()][server].samples));
      }
      update_view();
    });
  }
  trial = judged(std::move(trial.input), std::move(recording));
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
    result = examine(engine_, chosen, probes, {.mode = mode});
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
