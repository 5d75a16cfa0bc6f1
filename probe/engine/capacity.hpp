#pragma once

#include <condition_variable>
#include <cstddef>
#include <memory>
#include <mutex>

namespace wireprobe {

/// Decides how many servers may be alive at once: those that fit into the memory, or one that must be alone.
/// Threads are let in in the order in which they came.
class Capacity {
 public:
  /// Held while a server lives.
  using Place = std::shared_ptr<void>;

  explicit Capacity(std::size_t bytes) : size_(bytes) {}

  /// Waits until that much is free. What is larger than the whole is let in when nothing else is.
  Place enter(std::size_t bytes);
  Place enter_alone() { return enter(size_); }

 private:
  std::size_t size_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t used_ = 0;
  std::size_t arrivals_ = 0;
  std::size_t admitted_ = 0;
};

/// What new processes could take now, on this machine and within our control group's limit.
std::size_t available_memory();

}  // namespace wireprobe
