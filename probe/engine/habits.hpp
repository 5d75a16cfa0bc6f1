#pragma once

#include <atomic>
#include <mutex>

#include "probe/engine/kernel/doubt.hpp"

namespace wireprobe {

/// What earlier starts of a server have shown. Lanes share it.
class Habits {
 public:
  /// Why it has to be started untouched, if it has.
  MaybeDoubt untouched_because() const {
    const std::lock_guard lock{mutex_};
    return untouched_because_;
  }
  void leave_untouched(const Doubt& reason) {
    const std::lock_guard lock{mutex_};
    if (!untouched_because_) untouched_because_ = reason;
  }

  std::atomic<bool> starts_when_watched{false};
  std::atomic<bool> spins{false};      ///< It did not fall asleep after starting.
  std::atomic<std::size_t> memory{0};  ///< In bytes, once it has served a probe.

 private:
  mutable std::mutex mutex_;
  MaybeDoubt untouched_because_;
};

}  // namespace wireprobe
