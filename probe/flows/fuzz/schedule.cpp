#include "probe/flows/fuzz/schedule.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace wireprobe {
namespace {

/// Of a larger script, the plan covers this many steps, and the random cases cover the rest.
constexpr std::size_t most_planned_steps = 256;
/// A change seldom shows later than this many steps after it.
constexpr std::size_t longest_tail = 24;
/// While the plan lasts, one case in this many is random.
constexpr std::size_t random_share = 8;

void make(FuzzCase& input, std::size_t step, const Move& move) {
  const Probe before = input.probe;
  move.change(input);
  drop_impossible_steps(input.probe);
  if (input.probe.steps.size() == input.probe.setup_steps) input.probe = before;
  const std::vector<Step>& steps = input.probe.steps;
  const auto changed =
      std::mismatch(steps.begin(), steps.end(), before.steps.begin(), before.steps.end()).first;
  input.note_change(std::min<std::size_t>(step, changed - steps.begin()), move.name,
                    move.place.substr(0, move.place.find('\0')));
  input.probe.steps.resize(std::min(steps.size(), step + 1 + longest_tail));
}

Move random_bytes(const Probe& probe, std::size_t step, Random& random) {
  const std::size_t size = message_of(probe, step).size();
  const std::size_t begin = random.below(size + 1);
  const std::size_t length = random.below(3);
  Edit edit{.span = {begin, std::min(size, begin + length)}};
  if (length == 0 || random.one_in(2)) {
    const std::size_t bound = random.one_in(4) ? 256 : 128;
    edit.text = Bytes(1, static_cast<char>(random.below(bound)));
  }
  return {"changed-byte", Rank::telling, "", [=](FuzzCase& input) { apply_edit(input.probe, step, edit); }};
}

}  // namespace

Schedule::Schedule(const std::vector<Probe>& probes, Dialect dialect, Abilities abilities, std::uint64_t seed)
    : dialect_(std::move(dialect)), abilities_(abilities), seed_(seed) {
  for (const Probe& probe : probes) {
    seeds_.push_back(seed_case(abilities.cuts ? probe : without_cuts(probe)));
    uncut_.push_back(without_cuts(seeds_.back().probe));
  }
  Random random(seed);
  plan(random);
}

FuzzCase Schedule::at(std::size_t number) const {
  if (number < seeds_.size()) return seeds_[number];
  const std::size_t turn = number - seeds_.size();
  const std::size_t planned = turn - turn / random_share;
  const bool is_random = turn % random_share == random_share - 1 || planned >= plan_.size();
  return is_random ? random_case(number) : planned_case(plan_[planned]);
}

std::vector<Move> Schedule::moves(const Probe& probe, std::size_t step, Family family) const {
  if (family == Family::sequence) return sequence_moves(probe, step, abilities_);
  if (!is_mutable(probe, step)) return {};
  if (family == Family::edit) return edit_moves(probe, step, dialect_, abilities_);
  if (family == Family::lookalike) return lookalike_moves(probe, step);
  return abilities_.cuts ? cut_moves(probe, step) : std::vector<Move>();
}

void Schedule::plan(Random& random) {
  std::vector<std::pair<std::size_t, std::size_t>> steps;
  for (std::size_t probe = 0; probe < uncut_.size(); ++probe) {
    for (std::size_t step = uncut_[probe].setup_steps; step < uncut_[probe].steps.size(); ++step) {
      steps.emplace_back(probe, step);
    }
  }
  random.shuffle(steps);
  steps.resize(std::min(steps.size(), most_planned_steps));
  std::stable_partition(steps.begin(), steps.end(),
                        [&](const auto& at) { return !is_slow(uncut_[at.first]); });

  // An operator is due later each time that it is used, and much later for a place that it has been to.
  std::map<std::string, std::map<Bytes, std::size_t>> uses;
  for (const auto& [probe, step] : steps) {
    const std::size_t slowness = is_slow(uncut_[probe]) ? 20 : 1;
    for (const Family family : {Family::sequence, Family::edit, Family::lookalike, Family::cut}) {
      const std::vector<Move> all = moves(uncut_[probe], step, family);
      for (std::size_t index = 0; index < all.size(); ++index) {
        std::map<Bytes, std::size_t>& places = uses[all[index].name];
        const std::size_t repeats = places[all[index].place]++;
        const std::size_t spread = family == Family::edit ? 2 : 8;
        const std::size_t turn = 100 + 100 * (places.size() - 1) / spread + 200 * repeats;
        const std::size_t due = turn * static_cast<std::size_t>(all[index].rank) * slowness;
        plan_.push_back({probe, step, family, index, due + random.below(due / 2)});
      }
    }
  }
  std::stable_sort(plan_.begin(), plan_.end(),
                   [](const Planned& left, const Planned& right) { return left.due < right.due; });
}

FuzzCase Schedule::planned_case(const Planned& planned) const {
  FuzzCase input{uncut_[planned.probe], seeds_[planned.probe].origin};
  make(input, planned.step, moves(input.probe, planned.step, planned.family)[planned.move]);
  return input;
}

FuzzCase Schedule::random_case(std::size_t number) const {
  Random random(seed_ * 0x9e3779b97f4a7c15 + number);
  std::size_t probe = random.below(seeds_.size());
  for (int tries = 0; tries < 3 && is_slow(uncut_[probe]); ++tries) probe = random.below(seeds_.size());
  FuzzCase input{uncut_[probe], seeds_[probe].origin};
  if (random.one_in(4)) {
    // What one probe leaves behind may matter to another.
    const Probe& other = uncut_[random.below(uncut_.size())];
    if (!is_slow(other) && other.settings == input.probe.settings) {
      std::vector<Step>& steps = input.probe.steps;
      input.note_change(steps.size(), "probes-joined");
      steps.insert(steps.end(), other.steps.begin() + other.setup_steps, other.steps.end());
      drop_impossible_steps(input.probe);
    }
  }
  for (std::size_t left = 1 + random.below(3); left > 0; --left) change_at_random(input, random);
  // The plan has every single change, so this one counts as a combination.
  input.changes = std::max<std::size_t>(input.changes, 2);
  if (random.one_in(6)) {
    const std::size_t step =
        input.probe.setup_steps + random.below(input.probe.steps.size() - input.probe.setup_steps);
    const std::vector<Move> cuts = moves(input.probe, step, Family::cut);
    if (!cuts.empty()) make(input, step, random.pick(cuts));
  }
  return input;
}

void Schedule::change_at_random(FuzzCase& input, Random& random) const {
  const Probe& probe = input.probe;
  const std::size_t step = probe.setup_steps + random.below(probe.steps.size() - probe.setup_steps);
  const std::size_t choice = is_mutable(probe, step) ? random.below(8) : 0;
  if (choice == 7) return make(input, step, random_bytes(probe, step, random));
  const std::vector<Move> all = moves(probe, step, choice < 3 ? Family::sequence : Family::edit);
  const Move* move = &random.pick(all);
  while (!random.one_in(static_cast<std::size_t>(move->rank))) move = &random.pick(all);
  make(input, step, *move);
  input.probe = without_cuts(std::move(input.probe));
}

}  // namespace wireprobe
