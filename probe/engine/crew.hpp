#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>

#include "probe/engine/lane_pool.hpp"

namespace wireprobe {

/// Runs jobs on lanes, a thread for each. It limits two things apart: the lanes that use a processor, to
/// about one for each, so that load never changes a transcript; and the lanes that only wait, to many more.
class Crew {
 public:
  using Job = std::function<void(Lane&)>;

  Crew(LanePool& pool, std::size_t most_busy, std::size_t most_lanes)
      : pool_(pool), free_shares_(most_busy), most_lanes_(most_lanes) {}

  /// Jobs may call this too.
  void add(Job job);

  /// Returns when all jobs are done. The first exception drops those that have not begun, and is rethrown.
  void run();

  /// For a job to call before heavy work: waits for a share of the processors, until Lane::rest().
  void wake(Lane& lane);

 private:
  void work();
  void grant(Lane& lane);

  LanePool& pool_;
  std::mutex mutex_;
  std::condition_variable share_freed_;
  std::condition_variable staffing_changed_;
  std::deque<Job> jobs_;
  std::size_t free_shares_;
  std::size_t most_lanes_;
  std::size_t workers_ = 0;
  std::size_t wanting_share_ = 0;
  std::exception_ptr failure_;
};

}  // namespace wireprobe
