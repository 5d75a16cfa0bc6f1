#include "probe/flows/fuzz/search.hpp"

#include <algorithm>
#include <utility>

#include "probe/flows/fuzz/salt.hpp"
#include "probe/flows/fuzz/simplify.hpp"
#include "probe/flows/fuzz/survey.hpp"

namespace wireprobe {
namespace {

constexpr std::size_t first_batch = 128;
/// Each batch starts the servers anew, which costs time and clears their state.
constexpr std::size_t largest_batch = 512;
/// Confirming and shrinking are cheaper in bulk, so they wait for this many cases at most.
constexpr std::size_t longest_round = 2048;
/// What was found near the end of `--time` may take this much of it, in all, to be finished.
constexpr double overtime = 1.15;
constexpr Duration least_overtime{3000};

}  // namespace

Search::Search(Engine& engine, const std::vector<Server>& servers, std::vector<Probe> probes,
               SearchOptions options)
    : lab_(engine, servers, options.patient),
      abilities_(abilities_of(servers)),

      probes_(std::move(probes)),
      options_(options) {
  std::erase_if(probes_, [](const Probe& probe) { return probe.steps.size() == probe.setup_steps; });
  if (probes_.empty()) throw Error("no probe has a step of its own, and fuzz does not change the setup");
}

void Search::run(const std::function<void()>& on_change) {
  start_ = Clock::now();
  const Survey surveyed = lab_.can_reuse() ? survey(lab_, probes_) : Survey();
  for (Probe& probe : probes_) probe = salted(std::move(probe), surveyed.free_names);
  const Schedule schedule(probes_, read_dialect(probes_, surveyed.resp), abilities_, options_.seed);

  std::size_t round_end = first_batch;
  for (std::size_t count = 0; lab_.has_servers() && (count = batch_size()) > 0;) {
    screen(schedule, count);
    if (cases_done_ < round_end && !(options_.time && ledger_.waiting() > 0)) continue;
    confirm_suspects(on_change);
    round_end = cases_done_ + std::min(longest_round, 6 * cases_done_);
    // Near the end, one shrinking can serve both this round and the last.
    const bool ends_soon = !options_.time && *options_.cases / options_.shards < round_end + longest_round;
    if (!ends_soon) shrink_discoveries(on_change);
  }
  confirm_suspects(on_change);
  shrink_discoveries(on_change);
}

std::size_t Search::batch_size() const {
  std::size_t count = std::clamp(3 * cases_done_, first_batch, largest_batch);
  if (options_.cases) {
    const std::size_t own =
        *options_.cases / options_.shards + (options_.shard < *options_.cases % options_.shards ? 1 : 0);
    count = std::min(count, own - cases_done_);
  }
  if (!options_.time) return count;
  if (cases_done_ == 0) return std::min(count, first_batch / 2);
  if (is_later_than(1)) return 0;
  const auto left = start_ + *options_.time - Clock::now();
  const std::size_t affordable =
      std::max<Clock::rep>(left / (time_screening_ / cases_done_ + Clock::duration(1)), 0);
  return std::min(count, affordable);
}

void Search::screen(const Schedule& schedule, std::size_t count) {
  const auto number = [&](std::size_t index) {
    return (cases_done_ + index) * options_.shards + options_.shard;
  };
  const Clock::time_point began = Clock::now();
  stage_ = Stage::searching;
  cases_running_ = count;
  std::vector<FuzzCase> cases;
  cases.reserve(count);
  for (std::size_t index = 0; index < count; ++index) cases.push_back(schedule.at(number(index)));
  const std::vector<Trial> trials = lab_.screen(cases);
  for (std::size_t index = 0; index < count; ++index)
    ledger_.consider(cases[index], number(index), trials[index]);
  cases_done_ += std::exchange(cases_running_, 0);
  time_screening_ += Clock::now() - began;
}

void Search::confirm_suspects(const std::function<void()>& on_change) {
  std::vector<Discovery>& discoveries = ledger_.discoveries();
  const std::size_t old = discoveries.size();
  stage_ = Stage::confirming;
  // However late it is, the first suspects are checked: a search that only ran cases would say nothing.
  for (bool is_first = true; lab_.has_servers() && (is_first || !is_later_than(overtime)); is_first = false) {
    const std::vector<Ledger::Suspect> suspects = ledger_.next_suspects();
    if (suspects.empty()) break;
    suspects_running_ = suspects.size();
    std::vector<FuzzCase> cases;
    cases.reserve(suspects.size());
    for (const Ledger::Suspect& suspect : suspects) cases.push_back(suspect.input);
    const std::vector<Trial> trials = lab_.confirm(cases);
    for (std::size_t index = 0; index < suspects.size(); ++index)
      ledger_.settle(suspects[index], trials[index]);
    suspects_running_ = 0;
    if (discoveries.size() > old) on_change();
  }
}

void Search::shrink_discoveries(const std::function<void()>& on_change) {
  const std::span fresh = std::span(ledger_.discoveries()).subspan(discoveries_shrunk_);
  if (fresh.empty()) return;
  stage_ = Stage::shrinking;
  simplify(lab_, fresh, [&] { return is_later_than(overtime); });
  discoveries_shrunk_ += fresh.size();
  on_change();
}

bool Search::is_later_than(double share_of_time) const {
  if (!options_.time) return false;
  const auto limit = std::chrono::duration_cast<Duration>(*options_.time * share_of_time);
  return Clock::now() - start_ >
         (share_of_time > 1 ? std::max(limit, *options_.time + least_overtime) : limit);
}

}  // namespace wireprobe
