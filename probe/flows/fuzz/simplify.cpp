#include "probe/flows/fuzz/simplify.hpp"

#include <algorithm>
#include <map>

#include "probe/flows/fuzz/reductions.hpp"
#include "probe/flows/fuzz/salt.hpp"
#include "probe/flows/fuzz/shrink.hpp"

namespace wireprobe {
namespace {

using Discoveries = std::vector<Discovery*>;

/// Trials take far less time in bulk, but their replies are all held at once.
constexpr std::size_t trials_at_once = 512;

struct OutOfTime {};

struct Effort {
  std::vector<Trial> (Lab::*run)(std::span<const FuzzCase>);
  std::size_t width;
  std::size_t rounds;
};
constexpr Effort on_reused_servers{&Lab::screen, 24, 40};
/// Where each trial starts a process, one that another's success makes needless is too dear.
constexpr Effort on_one_shot_programs{&Lab::screen, 1, 400};
constexpr Effort on_fresh_servers{&Lab::try_fresh, 3, 10};

std::string identity(const FuzzCase& input) {
  return fingerprint(input.probe) + (input.swap ? input.swap->lookalike : "");
}

/// Without the steps after the symptom, and without the controls of a lookalike that is beside the point.
FuzzCase essence(const Discovery& discovery) {
  FuzzCase input = discovery.input;
  input.probe.steps.resize(std::max(discovery.symptom.where.step + 1, input.probe.setup_steps + 1));
  if (discovery.symptom.kind != Kind::ignored_key) input.swap.reset();
  return input;
}

std::vector<FuzzCase> simpler_cases(const FuzzCase& input) {
  std::vector<FuzzCase> simpler = with_fewer_steps(input);
  for (FuzzCase& candidate : with_fewer_bytes(input)) simpler.push_back(std::move(candidate));
  const std::size_t controls = with_controls(input).size();
  std::erase_if(simpler,
                [&](const FuzzCase& candidate) { return with_controls(candidate).size() != controls; });
  return simpler;
}

std::vector<FuzzCase> shrunk(Lab& lab, const Discoveries& discoveries, const Effort& effort,
                             const std::function<bool()>& out_of_time) {
  using Candidates = std::vector<Shrinker<FuzzCase>::Trial>;
  const auto keeps = [&](const Candidates& candidates) {
    std::vector<bool> kept;
    for (std::size_t begin = 0; begin < candidates.size(); begin += trials_at_once) {
      if (out_of_time()) throw OutOfTime();
      std::vector<FuzzCase> cases;
      for (std::size_t index = begin; index < std::min(candidates.size(), begin + trials_at_once); ++index) {
        cases.push_back(candidates[index].value);
      }
      for (const Trial& trial : (lab.*effort.run)(cases)) {
        kept.push_back(trial.showing(discoveries[candidates[kept.size()].item]->symptom.signature) !=
                       nullptr);
      }
    }
    return kept;
  };
  std::vector<FuzzCase> cases;
  for (const Discovery* discovery : discoveries) cases.push_back(essence(*discovery));
  try {
    Shrinker<FuzzCase>{simpler_cases, identity, keeps, effort.width, effort.rounds}.shrink(cases);
  } catch (const OutOfTime&) {
    return cases;
  }
  return cases;
}

/// Puts in place each case that fresh servers confirm, and keeps only the others in both lists.
void adopt(Lab& lab, Discoveries& discoveries, std::vector<FuzzCase>& cases, bool without_salt) {
  std::vector<FuzzCase> distinct;
  std::map<std::string, std::size_t> index_of;
  std::vector<std::size_t> trial_of;
  for (FuzzCase input : cases) {
    if (without_salt) input.probe = unsalted(std::move(input.probe));
    const auto [entry, is_new] = index_of.try_emplace(identity(input), distinct.size());
    if (is_new) distinct.push_back(std::move(input));
    trial_of.push_back(entry->second);
  }
  const std::vector<Trial> trials = lab.confirm(distinct);
  for (std::size_t index = cases.size(); index-- > 0;) {
    const Trial& trial = trials[trial_of[index]];
    Discovery& discovery = *discoveries[index];
    const Symptom* symptom = trial.showing(discovery.symptom.signature);
    if (symptom == nullptr) continue;
    discovery.input.probe = distinct[trial_of[index]].probe;
    discovery.input.swap = cases[index].swap;
    discovery = {std::move(discovery.input), *symptom, trial.evidence, true};
    discoveries.erase(discoveries.begin() + index);
    cases.erase(cases.begin() + index);
  }
}

}  // namespace

void simplify(Lab& lab, std::span<Discovery> discoveries, const std::function<bool()>& out_of_time) {
  Discoveries left;
  for (Discovery& discovery : discoveries) left.push_back(&discovery);
  // State that trials leave behind can mislead the first pass. The second is slow and cannot be misled.
  for (const Effort& effort :
       {lab.can_reuse() ? on_reused_servers : on_one_shot_programs, on_fresh_servers}) {
    if (out_of_time()) return;
    std::vector<FuzzCase> cases = shrunk(lab, left, effort, out_of_time);
    adopt(lab, left, cases, true);
    adopt(lab, left, cases, false);
  }
}

}  // namespace wireprobe
