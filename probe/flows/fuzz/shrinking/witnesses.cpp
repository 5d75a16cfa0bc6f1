#include "probe/flows/fuzz/shrinking/witnesses.hpp"

#include <algorithm>
#include <map>

#include "probe/flows/fuzz/cases/salt.hpp"
#include "probe/flows/fuzz/shrinking/reductions.hpp"
#include "probe/flows/shrinker.hpp"

namespace wireprobe {
namespace {

struct OutOfTime {};

/// One suspect, while it is worked on.
struct Job {
  FuzzCase original;
  Difference wanted;
  FuzzCase candidate;
  bool is_refuted = false;
  std::optional<Witness> result;
};
using Jobs = std::vector<Job*>;

/// Without the steps after the difference, and without the controls of a lookalike that is beside the point.
FuzzCase essence(const Witness& suspect) {
  FuzzCase input = suspect.trial.input;
  input.probe.steps.resize(std::max(suspect.difference.where.step + 1, input.probe.setup_steps + 1));
  if (suspect.difference.kind != Kind::ignored_key) input.swap.reset();
  input.first_change = 0;
  return input;
}

void refute_on_fresh_servers(Lab& lab, Jobs& jobs, const ServerSet& servers) {
  std::vector<FuzzCase> cases;
  for (const Job* job : jobs) cases.push_back(job->original);
  const std::vector<Trial> trials = lab.sample_twice(std::move(cases), servers);
  for (std::size_t index = 0; index < jobs.size(); ++index) {
    const Difference* found = trials[index].find(jobs[index]->wanted, servers);
    jobs[index]->is_refuted = found == nullptr;
    if (found != nullptr) jobs[index]->wanted.is_incidental = found->is_incidental;
  }
  std::erase_if(jobs, [](const Job* job) { return job->is_refuted; });
}

void shrink(Lab& lab, const Jobs& jobs, const ServerSet& servers, const ShrinkOptions& options) {
  const auto keeps = [&](const std::vector<Shrinker<Reduced>::Trial>& candidates) {
    if (options.is_late()) throw OutOfTime();
    std::vector<FuzzCase> cases;
    cases.reserve(candidates.size());
    for (const auto& candidate : candidates) cases.push_back(candidate.value.input);
    std::vector<bool> kept;
    for (const Trial& trial : lab.screen(std::move(cases), servers)) {
      const Difference& wanted = jobs[candidates[kept.size()].item]->wanted;
      const Difference* found = trial.find(wanted, servers);
      kept.push_back(found != nullptr && (wanted.is_incidental || !found->is_incidental));
    }
    return kept;
  };
  std::vector<Reduced> values;
  for (const Job* job : jobs) values.push_back({job->original});
  // Where each try starts a process, one that another's success makes needless is too dear.
  const Shrinker<Reduced> shrinker{
      .simpler = [&](const Reduced& value) { return simpler_cases(value.input, options.only_in); },
      .key = [](const Reduced& value) { return value.removal; },
      .keeps = keeps,
      .width = lab.can_reuse() ? 16U : 1U,
      .rounds = lab.can_reuse() ? 40U : 200U};
  try {
    shrinker.shrink(values);
  } catch (const OutOfTime&) {  // NOLINT(bugprone-empty-catch): the values are the best so far.
  }
  for (std::size_t index = 0; index < jobs.size(); ++index)
    jobs[index]->candidate = std::move(values[index].input);
}

/// A wait in mid-message also cuts the message. If that is all it takes, it is for the cuts to find.
bool is_only_a_cut(const Job& job) {
  const std::vector<Change>& changes = job.original.changes;
  return changes.size() == 1 && changes[0].what.family == wait_in_a_message &&
         !has_step(job.candidate.probe, Action::wait);
}

enum class Demand { same_groups, needed_servers };

/// Finishes each job whose candidate shows the difference on all servers, and takes it out of `jobs`.
void adopt(Lab& lab, Jobs& jobs, Demand demand, bool keep_salt = false) {
  std::vector<FuzzCase> cases;
  for (const Job* job : jobs) {
    FuzzCase& input = cases.emplace_back(job->candidate);
    if (!keep_salt) input.probe = unsalted(std::move(input.probe));
  }
  std::vector<Trial> trials = lab.sample_twice(std::move(cases), lab.sound_servers());
  const auto shown_by = [&](std::size_t index) {
    const Difference& wanted = jobs[index]->wanted;
    return trials[index].find(wanted,
                              demand == Demand::same_groups ? lab.sound_servers() : wanted.needed_servers());
  };
  std::vector<Trial*> promising;
  for (std::size_t index = 0; index < jobs.size(); ++index) {
    if (shown_by(index) != nullptr) promising.push_back(&trials[index]);
  }
  lab.settle(promising);
  for (std::size_t index = 0; index < jobs.size(); ++index) {
    if (const Difference* found = shown_by(index)) jobs[index]->result = {trials[index], *found};
  }
  std::erase_if(jobs, [](const Job* job) { return job->result.has_value(); });
}

}  // namespace

std::vector<std::optional<Witness>> confirm_and_shrink(Lab& lab, const std::vector<Witness>& suspects,
                                                       const ShrinkOptions& options) {
  std::vector<Job> all;
  all.reserve(suspects.size());
  std::map<ServerSet, Jobs> by_servers;
  for (const Witness& suspect : suspects) {
    by_servers[suspect.difference.needed_servers()].push_back(
        &all.emplace_back(Job{essence(suspect), suspect.difference}));
  }
  Jobs left;
  for (auto& [servers, jobs] : by_servers) {
    refute_on_fresh_servers(lab, jobs, servers);
    shrink(lab, jobs, servers, options);
    std::ranges::copy_if(jobs, std::back_inserter(left), [](const Job* job) { return !is_only_a_cut(*job); });
  }
  adopt(lab, left, Demand::same_groups);
  // What one server of a group does not need, another may.
  shrink(lab, left, lab.sound_servers(), options);
  adopt(lab, left, Demand::needed_servers);
  // Where a length is wrong on purpose, the salt cannot be taken out.
  adopt(lab, left, Demand::needed_servers, true);
  const bool was_in_time = !options.is_late();
  for (Job& job : all) {
    if (job.result) job.result->is_shrunk = was_in_time;
  }
  // What earlier tries left behind may have misled the shrinking.
  for (Job* job : left) job->candidate = job->original;
  adopt(lab, left, Demand::needed_servers);
  adopt(lab, left, Demand::needed_servers, true);
  std::vector<std::optional<Witness>> results;
  results.reserve(all.size());
  for (Job& job : all) results.push_back(std::move(job.result));
  return results;
}

}  // namespace wireprobe
