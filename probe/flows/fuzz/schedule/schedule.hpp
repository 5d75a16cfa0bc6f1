#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "probe/flows/fuzz/schedule/plan.hpp"
#include "probe/flows/fuzz/schedule/word_search.hpp"

namespace wireprobe {

struct ScheduleOptions {
  std::uint64_t seed = 1;
  /// Of the cases that all shards would make, it takes those whose numbers leave `shard` when divided by
  /// `shards`.
  std::size_t shard = 0;
  std::size_t shards = 1;
};

/// The cases of a search, in order. First come the probes as they are. Then these take turns: single changes;
/// words that the probes lack; changes to requests with words that a server knew; and random combinations,
/// which never run out.
class Schedule {
 public:
  Schedule(const std::vector<Probe>& probes, Repertoire repertoire, std::vector<Bytes> words,
           ScheduleOptions options);
  Schedule(const Schedule&) = delete;
  Schedule& operator=(const Schedule&) = delete;

  FuzzCase next();

  /// Call it for each case once it has run, in their order.
  void hear(const Trial& trial);

 private:
  /// Passes over the cases of other shards.
  template <typename Cases>
  bool has_own(Cases& cases, std::size_t& count) const {
    for (; !cases.is_done() && count % options_.shards != options_.shard; ++count) cases.skip();
    count += cases.is_done() ? 0 : 1;
    return !cases.is_done();
  }
  FuzzCase next_of_any_sort();
  FuzzCase random_case(std::size_t number) const;
  FuzzCase changed_at_random(FuzzCase input, Random& random) const;

  Repertoire repertoire_;
  ScheduleOptions options_;
  std::vector<FuzzCase> seeds_;  ///< With no cuts.
  std::deque<FuzzCase> first_;
  Plan plan_;
  WordSearch words_;
  Plan learnt_;
  std::size_t turn_ = 0;
  std::size_t planned_count_ = 0;
  std::size_t word_count_ = 0;
  std::size_t random_count_ = 0;
};

}  // namespace wireprobe
