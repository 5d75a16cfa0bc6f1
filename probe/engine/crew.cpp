#include "probe/engine/crew.hpp"

#include <thread>
#include <vector>

namespace wireprobe {

void Crew::add(Job job) {
  const std::lock_guard lock{mutex_};
  if (!failure_) jobs_.push_back(std::move(job));
  staffing_changed_.notify_one();
}

void Crew::run() {
  std::vector<std::jthread> threads;
  std::unique_lock lock{mutex_};
  const auto has_room = [&] {
    return !jobs_.empty() && workers_ < most_lanes_ && free_shares_ > wanting_share_;
  };
  while (true) {
    staffing_changed_.wait(lock, [&] { return has_room() || workers_ == 0; });
    if (!has_room()) break;
    threads.emplace_back([this] { work(); });
    ++workers_;
    --free_shares_;
  }
  if (failure_) std::rethrow_exception(failure_);
}

void Crew::grant(Lane& lane) {
  lane.on_rest = [this] {
    const std::lock_guard lock{mutex_};
    ++free_shares_;
    share_freed_.notify_one();
    staffing_changed_.notify_one();
  };
}

void Crew::wake(Lane& lane) {
  if (!lane.is_resting()) return;
  std::unique_lock lock{mutex_};
  ++wanting_share_;
  share_freed_.wait(lock, [&] { return free_shares_ > 0; });
  --wanting_share_;
  --free_shares_;
  grant(lane);
}

void Crew::work() {
  std::shared_ptr<Lane> lane;
  std::unique_lock lock{mutex_, std::defer_lock};
  try {
    lane = pool_.borrow();
    grant(*lane);
    for (lock.lock(); !jobs_.empty(); lock.lock()) {
      const Job job = std::move(jobs_.front());
      jobs_.pop_front();
      lock.unlock();
      job(*lane);
    }
  } catch (...) {
    lock.lock();
    if (!failure_) failure_ = std::current_exception();
    jobs_.clear();
  }
  lock.unlock();
  if (lane) lane->rest();
  lane.reset();
  lock.lock();
  --workers_;
  staffing_changed_.notify_one();
}

}  // namespace wireprobe
