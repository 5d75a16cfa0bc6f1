#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <vector>

#include "probe/flows/fuzz/schedule/schedule.hpp"
#include "probe/flows/fuzz/trials/lab.hpp"
#include "probe/flows/fuzz/trials/ledger.hpp"

namespace wireprobe {

struct SearchOptions {
  ScheduleOptions schedule;
  std::optional<std::size_t> cases;  ///< Of all shards together.
  std::optional<Duration> time;
  bool patient = false;
  std::vector<std::string> only_in;  ///< The patterns of `--in`.
  std::vector<Acceptance> accepted;
  Values secrets;
};

/// Changes the probes, runs the results, and keeps each new difference, confirmed and shrunk. What it has
/// found can be read at any time, also after run() was interrupted.
class Search {
 public:
  /// Throws Error if there is nothing to change.
  Search(Engine& engine, const std::vector<Server>& servers, std::vector<Probe> probes,
         SearchOptions options);

  /// Calls `on_kept` whenever there are new witnesses. Throws Interrupted if it overruns its time by a tenth.
  void run(const std::function<void()>& on_kept);

  const Lab& lab() const { return lab_; }
  const Ledger& ledger() const { return ledger_; }
  std::size_t cases_done() const { return cases_done_; }
  std::size_t cases_running() const { return cases_running_; }
  std::size_t suspects_running() const { return suspects_running_; }
  /// Cases that showed something new on reused servers, and that fresh ones have not run.
  std::size_t unchecked() const { return ledger_.waiting() + suspects_running_; }
  bool ran_out_of_time() const { return options_.time && left_until(1) < Seconds(); }
  /// Of the time so far, from 0 to 1.
  double share_of_searching() const { return searching_ / Seconds(Clock::now() - start_); }

 private:
  using Clock = std::chrono::steady_clock;
  using Seconds = std::chrono::duration<double>;

  Schedule prepare();
  std::size_t batch_size() const;
  std::size_t suspects_to_take(bool has_cases) const;
  void screen(Schedule& schedule, std::size_t count);
  void follow_up(std::size_t count);
  /// Until this share of `--time` has passed; negative after that.
  Seconds left_until(double share) const { return start_ + *options_.time * share - Clock::now(); }

  Lab lab_;
  std::vector<Probe> probes_;
  SearchOptions options_;
  Ledger ledger_;
  Clock::time_point start_ = Clock::now();
  Seconds searching_{};
  Seconds following_up_{};
  Seconds per_case_{};     ///< In the last batch.
  Seconds per_suspect_{};  ///< The same.
  std::size_t last_batch_ = 0;
  std::size_t cases_done_ = 0;
  std::size_t cases_running_ = 0;
  std::size_t suspects_running_ = 0;
};

}  // namespace wireprobe
