#include "probe/flows/fuzz/survey.hpp"

#include <algorithm>
#include <map>

#include "probe/flows/fuzz/outcome.hpp"
#include "probe/flows/fuzz/salt.hpp"

namespace wireprobe {
namespace {

/// Each costs a fresh start of every server.
constexpr std::size_t most_names = 48;

struct Candidate {
  Bytes name;
  std::size_t uses = 0;
  std::size_t probe = 0;  ///< The first that uses it.
};

std::vector<Candidate> most_used_names(const std::vector<Probe>& probes) {
  std::map<Bytes, Candidate> by_name;
  for (std::size_t probe = 0; probe < probes.size(); ++probe) {
    if (is_slow(probes[probe])) continue;
    for (const Bytes& name : possible_names(probes[probe])) {
      ++by_name.try_emplace(name, Candidate{name, 0, probe}).first->second.uses;
    }
  }
  std::vector<Candidate> candidates;
  candidates.reserve(by_name.size());
  for (const auto& [name, candidate] : by_name) candidates.push_back(candidate);
  std::stable_sort(candidates.begin(), candidates.end(),
                   [](const Candidate& left, const Candidate& right) { return left.uses > right.uses; });
  candidates.resize(std::min(candidates.size(), most_names));
  return candidates;
}

bool answers_alike(const Probe& probe, const std::vector<Capture>& plain, std::vector<Capture> salty) {
  for (std::size_t server = 0; server < plain.size(); ++server) {
    if (plain[server].samples.empty() || salty[server].samples.empty()) continue;
    salty[server].samples[0] = unsalted(std::move(salty[server].samples[0]));
    if (!differences(probe, plain[server], salty[server]).empty()) return false;
  }
  return true;
}

}  // namespace

Survey survey(Lab& lab, const std::vector<Probe>& probes) {
  const std::vector<Candidate> candidates = most_used_names(probes);
  std::map<std::size_t, std::size_t> plain_index;
  std::vector<Probe> plain;
  std::vector<FuzzCase> salty;
  for (const Candidate& candidate : candidates) {
    const Probe probe = without_cuts(seed_case(probes[candidate.probe]).probe);
    if (plain_index.try_emplace(candidate.probe, plain.size()).second) plain.push_back(probe);
    salty.push_back({salted(probe, {candidate.name})});
  }
  Survey result;
  if (candidates.empty()) return result;
  const Recording before = lab.sample_twice(plain);
  const std::vector<Trial> after = lab.try_fresh(salty);
  for (std::size_t index = 0; index < candidates.size(); ++index) {
    const std::size_t probe = plain_index[candidates[index].probe];
    if (answers_alike(plain[probe], before.captures[probe], after[index].evidence.captures[0])) {
      result.free_names.push_back(candidates[index].name);
    }
  }
  result.resp = speaks_resp(before);
  return result;
}

}  // namespace wireprobe
