#include "probe/flows/fuzz/schedule/schedule.hpp"

#include <algorithm>
#include <array>

#include "probe/flows/fuzz/cases/request.hpp"

namespace wireprobe {
namespace {

/// Of a larger script, the plan covers this many steps, and the random cases cover the rest.
constexpr std::size_t most_planned_steps = 256;

enum class Supply { planned, word, learnt, random };
constexpr std::array turns{Supply::planned, Supply::word,    Supply::planned, Supply::learnt,
                           Supply::planned, Supply::planned, Supply::word,    Supply::planned,
                           Supply::learnt,  Supply::planned, Supply::random};

std::size_t own_step(const Probe& probe, Random& random) {
  return probe.setup_steps + random.below(probe.steps.size() - probe.setup_steps);
}

Change random_bytes(const Probe& probe, std::size_t step, Random& random) {
  Bytes bytes = request_of(probe, step);
  const std::size_t at = random.below(std::min(bytes.size(), bytes.find("${")) + 1);
  const std::size_t length = bytes.find("${") == Bytes::npos ? random.below(3) : 0;
  const std::size_t bound = random.one_in(4) ? 256 : 128;
  const Bytes text(length == 0 || random.one_in(2) ? 1 : 0, static_cast<char>(random.below(bound)));
  bytes.replace(at, length, text);
  return {{"changed-byte"}, [=](FuzzCase& input) { set_request(input.probe, step, bytes); }, text};
}

}  // namespace

Schedule::Schedule(const std::vector<Probe>& probes, Repertoire repertoire, std::vector<Bytes> words,
                   ScheduleOptions options)
    : repertoire_(std::move(repertoire)),
      options_(options),
      plan_(repertoire_, options.seed),
      words_(std::move(words)),
      learnt_(repertoire_, options.seed) {
  std::vector<std::pair<std::size_t, std::size_t>> steps;
  const auto add_seed = [&](const Probe& probe) {
    if (seeds_.size() % options.shards == options.shard)
      first_.push_back(seed_case(repertoire_.streams ? probe : without_cuts(probe)));
    for (std::size_t step = probe.setup_steps; step < probe.steps.size(); ++step)
      steps.emplace_back(seeds_.size(), step);
    seeds_.push_back(seed_case(without_cuts(probe)));
  };
  std::ranges::for_each(probes, add_seed);
  for (const Probe& probe : std::span(probes).first(std::min(probes.size(), most_planned_steps))) {
    if (const Probe other = respelt(probe, repertoire_); other != probe) add_seed(other);
  }
  Random(options.seed).shuffle(steps);
  steps.resize(std::min(steps.size(), most_planned_steps));
  std::ranges::stable_partition(steps, [&](const auto& at) { return !is_slow(seeds_[at.first].probe); });
  for (const auto& [seed, step] : steps) {
    plan_.add(seeds_[seed], step, {Approach::sequence, Approach::edit, Approach::cut, Approach::wait});
    words_.add_slots(seeds_[seed], step, repertoire_);
  }
  std::ranges::move(words_.start(), std::back_inserter(first_));
}

FuzzCase Schedule::next() {
  // A program on stdio that fails with no input cannot be told from one that does not start.
  constexpr std::size_t most_tries = 100;
  FuzzCase input = next_of_any_sort();
  for (std::size_t tries = 0;
       tries < most_tries && !repertoire_.connections && !has_step(input.probe, Action::send); ++tries) {
    input = next_of_any_sort();
  }
  return input;
}

FuzzCase Schedule::next_of_any_sort() {
  if (!first_.empty()) {
    FuzzCase input = std::move(first_.front());
    first_.pop_front();
    return input;
  }
  while (true) {
    switch (turns[turn_++ % turns.size()]) {
      case Supply::planned:
        if (has_own(plan_, planned_count_)) return plan_.next();
        break;
      case Supply::word:
        if (has_own(words_, word_count_)) return words_.next();
        break;
      case Supply::learnt:
        if (!learnt_.is_done()) return learnt_.next();
        break;
      case Supply::random: return random_case(random_count_++ * options_.shards + options_.shard);
    }
  }
}

void Schedule::hear(const Trial& trial) {
  const auto step = words_.hear(trial);
  if (!step) return;
  FuzzCase origin = trial.input;
  origin.slot.reset();
  learnt_.add(origin, *step, {Approach::edit});
  seeds_.push_back(std::move(origin));
}

FuzzCase Schedule::random_case(std::size_t number) const {
  Random random(options_.seed * 0x9e3779b97f4a7c15 + number);
  FuzzCase input = random.pick(seeds_);
  for (int tries = 0; tries < 3 && is_slow(input.probe); ++tries) input = random.pick(seeds_);
  input.is_random = true;
  // What one probe leaves behind may matter to another.
  if (const Probe& other = random.pick(seeds_).probe;
      random.one_in(4) && !is_slow(other) && other.settings == input.probe.settings) {
    const auto join = [&](FuzzCase& both) {
      both.probe.steps.insert(both.probe.steps.end(), other.steps.begin() + other.setup_steps,
                              other.steps.end());
    };
    input = changed(input, input.probe.steps.size(), {{"probes-joined"}, join});
  }
  for (std::size_t left = 1 + random.below(3); left > 0; --left)
    input = changed_at_random(std::move(input), random);
  const std::size_t step = own_step(input.probe, random);
  const std::vector<Change> cuts =
      random.one_in(6) ? changes_of(input.probe, step, Approach::cut, repertoire_) : std::vector<Change>();
  return cuts.empty() ? input : changed(input, step, random.pick(cuts));
}

FuzzCase Schedule::changed_at_random(FuzzCase input, Random& random) const {
  const std::size_t step = own_step(input.probe, random);
  const std::size_t choice = is_mutable(input.probe, step) ? random.below(8) : 0;
  const std::vector<Change> changes =
      choice == 7 && repertoire_.only_in.empty()
          ? std::vector{random_bytes(input.probe, step, random)}
          : changes_of(input.probe, step, choice < 3 ? Approach::sequence : Approach::edit, repertoire_);
  if (changes.empty()) return input;
  const Change* change = &random.pick(changes);
  while (!random.one_in(static_cast<std::size_t>(change->what.rank))) change = &random.pick(changes);
  input = changed(std::move(input), step, *change);
  input.probe = without_cuts(std::move(input.probe));
  input.swap.reset();
  return input;
}

}  // namespace wireprobe
