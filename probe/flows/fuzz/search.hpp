#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "probe/flows/fuzz/ledger.hpp"
#include "probe/flows/fuzz/schedule.hpp"

namespace wireprobe {

struct SearchOptions {
  std::uint64_t seed = 1;
  /// Of all shards together.
  std::optional<std::size_t> cases;
  std::optional<Duration> time;
  /// This search takes the cases whose numbers leave `shard` when divided by `shards`.
  std::size_t shard = 0;
  std::size_t shards = 1;
  bool patient = false;
};

/// Changes the probes, runs the results, and keeps each new symptom, confirmed and shrunk. What it has found
/// can be read at any time, also after run() was interrupted.
class Search {
 public:
  enum class Stage { starting, searching, confirming, shrinking };

  Search(Engine& engine, const std::vector<Server>& servers, std::vector<Probe> probes,
         SearchOptions options);

  /// Calls `on_change` whenever there are new or simpler discoveries.
  void run(const std::function<void()>& on_change);

  const std::vector<Discovery>& discoveries() const { return ledger_.discoveries(); }
  const Lab& lab() const { return lab_; }
  Stage stage() const { return stage_; }
  std::size_t cases_done() const { return cases_done_; }
  std::size_t cases_running() const { return cases_running_; }
  /// Cases that showed something new on reused servers, and that fresh ones have not run.
  std::size_t unchecked() const { return ledger_.waiting() + suspects_running_; }
  std::size_t refuted() const { return ledger_.refuted(); }

 private:
  using Clock = std::chrono::steady_clock;

  std::size_t batch_size() const;
  void screen(const Schedule& schedule, std::size_t count);
  void confirm_suspects(const std::function<void()>& on_change);
  void shrink_discoveries(const std::function<void()>& on_change);
  bool is_later_than(double share_of_time) const;

  Lab lab_;
  Abilities abilities_;
  std::vector<Probe> probes_;
  SearchOptions options_;
  Ledger ledger_;
  Stage stage_ = Stage::starting;
  Clock::time_point start_ = Clock::now();
  Clock::duration time_screening_{};
  std::size_t cases_done_ = 0;
  std::size_t cases_running_ = 0;
  std::size_t suspects_running_ = 0;
  std::size_t discoveries_shrunk_ = 0;
};

}  // namespace wireprobe
