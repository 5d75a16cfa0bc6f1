#include "probe/flows/fuzz/search.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <utility>

#include "probe/engine/interrupt.hpp"
#include "probe/flows/fuzz/cases/request.hpp"
#include "probe/flows/fuzz/cases/salt.hpp"
#include "probe/flows/fuzz/schedule/words.hpp"
#include "probe/flows/fuzz/shrinking/witnesses.hpp"
#include "probe/flows/fuzz/trials/survey.hpp"
#include "probe/model/text.hpp"
#include "probe/protocol/conversation.hpp"
#include "probe/protocol/field_names.hpp"

namespace wireprobe {
namespace {

constexpr std::size_t most_words = 2000;
/// Each batch starts the servers anew, which costs time, clears their state, and lets the schedule learn.
constexpr std::size_t largest_batch = 320;
constexpr std::size_t first_batch = 128;
constexpr std::size_t first_timed_batch = 32;
constexpr std::size_t most_suspects = 24;
constexpr std::size_t first_timed_suspects = 2;

// Shares of `--time`.
constexpr double longest_batch = 0.1;
constexpr double longest_shrinking = 0.2;
constexpr double end_of_search = 0.97;
constexpr double end_of_search_with_suspects = 0.9;
constexpr double hard_stop = 1.1;
/// Confirming and shrinking may take this long for each second of searching.
constexpr double follow_up_allowance = 0.5;

void require_fields(const std::vector<Probe>& probes, const std::string& pattern) {
  std::set<Bytes> names;
  for (const Probe& probe : probes) {
    for (const std::size_t step : mutable_steps(probe)) {
      const Dissection request = dissect_step(probe, step);
      if (!find_fields(request, pattern).empty()) return;
      for (const Message& message : request.messages) {
        for (const FoundField& field : all_fields(message)) {
          if (!field.name.empty() && names.size() < 30) names.insert(escape(field.name));
        }
      }
    }
  }
  throw Error(fmt::format("--in {} matches no field of any request\nThey have: {}", printable(pattern),
                          fmt::join(names, ", ")));
}

}  // namespace

Search::Search(Engine& engine, const std::vector<Server>& servers, std::vector<Probe> probes,
               SearchOptions options)
    : lab_(engine, servers, options.patient),
      probes_(std::move(probes)),
      options_(std::move(options)),
      ledger_(options_.accepted) {
  std::erase_if(probes_, [](const Probe& probe) { return probe.steps.size() == probe.setup_steps; });
  if (probes_.empty()) throw Error("no probe has a step of its own, and fuzz does not change the setup");
  for (const std::string& pattern : options_.only_in) require_fields(probes_, pattern);
}

void Search::run(const std::function<void()>& on_kept) {
  start_ = Clock::now();
  if (options_.time) interrupt_at(start_ + std::chrono::duration_cast<Duration>(*options_.time * hard_stop));
  Schedule schedule = prepare();
  while (!lab_.sound_servers().empty()) {
    const std::size_t cases = batch_size();
    const std::size_t kept = ledger_.kept().size();
    if (const std::size_t suspects = suspects_to_take(cases > 0); suspects > 0) {
      follow_up(suspects);
      if (ledger_.kept().size() > kept) on_kept();
    } else if (cases > 0) {
      screen(schedule, cases);
    } else {
      return;
    }
  }
}

Schedule Search::prepare() {
  const Survey surveyed = survey(lab_, probes_);
  Bytes requests;
  for (Probe& probe : probes_) {
    for (const std::size_t step : mutable_steps(probe)) requests.append(request_of(probe, step)).append(" ");
    probe = salted(std::move(probe), surveyed.free_names);
  }
  Words words(requests);
  words.add_replies(surveyed.replies);
  for (const std::size_t server : lab_.sound_servers())
    words.add_server(lab_.servers()[server], lab_.facts()[server].program);
  Repertoire repertoire = repertoire_of(lab_.servers(), probes_);
  repertoire.waits = surveyed.skips_waits && !options_.patient;
  repertoire.only_in = options_.only_in;
  repertoire.reply_protocol = surveyed.reply_protocol;
  return {probes_, std::move(repertoire), words.best(most_words, options_.secrets), options_.schedule};
}

std::size_t Search::batch_size() const {
  std::size_t count = cases_done_ == 0 ? first_batch : largest_batch;
  if (options_.cases) {
    const auto& [seed, shard, shards] = options_.schedule;
    count = std::min(count, (*options_.cases + shards - 1 - shard) / shards - cases_done_);
  }
  if (!options_.time) return count;
  if (cases_done_ == 0) return std::min(count, first_timed_batch);
  // A batch pays for starting the servers, so a smaller one would only seem dearer for each case.
  const auto last = static_cast<double>(last_batch_);
  const double wanted = std::clamp(*options_.time * longest_batch / per_case_, last, 4 * last);
  const double affordable =
      left_until(ledger_.waiting() > 0 ? end_of_search_with_suspects : end_of_search) / per_case_;
  return static_cast<std::size_t>(std::max(std::min({wanted, affordable, static_cast<double>(count)}), 0.0));
}

std::size_t Search::suspects_to_take(bool has_cases) const {
  if (ledger_.waiting() == 0) return 0;
  if (!options_.time) return most_suspects;
  if (has_cases ? following_up_ > searching_ * follow_up_allowance : ran_out_of_time()) return 0;
  if (per_suspect_ == Seconds()) return first_timed_suspects;
  const Seconds budget = std::min<Seconds>(left_until(1), *options_.time * longest_batch);
  return static_cast<std::size_t>(std::clamp<double>(budget / per_suspect_, 1, most_suspects));
}

void Search::screen(Schedule& schedule, std::size_t count) {
  const Clock::time_point began = Clock::now();
  cases_running_ = count;
  std::vector<FuzzCase> cases(count);
  std::ranges::generate(cases, [&] { return schedule.next(); });
  const std::vector<Trial> trials = lab_.screen(std::move(cases), lab_.sound_servers());
  if (lab_.can_reuse() && !options_.patient) lab_.note_prompt_seeds(trials);
  for (const Trial& trial : trials) {
    schedule.hear(trial);
    ledger_.consider(trial);
  }
  last_batch_ = std::exchange(cases_running_, 0);
  cases_done_ += count;
  searching_ += Clock::now() - began;
  per_case_ = Seconds(Clock::now() - began) / count;
}

void Search::follow_up(std::size_t count) {
  const Clock::time_point began = Clock::now();
  const std::vector<Witness> suspects = ledger_.next_suspects(count);
  if (suspects.empty()) return;
  suspects_running_ = suspects.size();
  const auto is_late = [&] {
    return ran_out_of_time() || (options_.time && Clock::now() - began > *options_.time * longest_shrinking);
  };
  auto results = confirm_and_shrink(lab_, suspects, {options_.only_in, is_late});
  for (std::size_t index = 0; index < suspects.size(); ++index) {
    if (results[index]) {
      ledger_.keep(suspects[index], std::move(*results[index]));
    } else {
      ledger_.refute(suspects[index]);
    }
  }
  suspects_running_ = 0;
  following_up_ += Clock::now() - began;
  per_suspect_ = Seconds(Clock::now() - began) / suspects.size();
}

}  // namespace wireprobe
