#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "probe/engine/capacity.hpp"
#include "probe/engine/lane.hpp"

namespace wireprobe {

/// Lends lanes to threads, and keeps them for the next since each has a process behind it.
class LanePool {
 public:
  explicit LanePool(const EngineOptions& options) : options_(options) {}

  /// The lane goes back when the last copy of the pointer does.
  std::shared_ptr<Lane> borrow() {
    std::unique_lock lock{mutex_};
    if (free_.empty()) {
      free_.push_back(all_.emplace_back(std::make_unique<Lane>(nursery_, options_, all_.size())).get());
    }
    Lane* lane = free_.back();
    free_.pop_back();
    lock.unlock();
    return {lane, [this](Lane* returned) {
              const std::lock_guard relock{mutex_};
              free_.push_back(returned);
            }};
  }

  const std::string& scratch_root() const { return nursery_.scratch_root(); }

  Capacity capacity{available_memory() / 4 * 3};
  std::atomic<bool> one_at_a_time{false};  ///< Servers have shown that they share a file or a port.

 private:
  const EngineOptions& options_;
  Nursery nursery_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Lane>> all_;
  std::vector<Lane*> free_;
};

}  // namespace wireprobe
