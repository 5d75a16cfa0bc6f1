#pragma once

#include <semaphore.h>

#include <functional>

#include "probe/engine/system.hpp"

namespace wireprobe {

/// The thread of a keeper that starts servers on the skipping clock. They inherit its filter, its tracer and
/// its trap on the time-stamp counter. The keeper's main thread has none of these, so it can still stop them
/// when wireprobe has gone. A spawner lasts as long as its process.
class Spawner {
 public:
  Spawner();

  pid_t id() const { return id_; }
  /// Why it has no filter, or 0.
  int error() const { return error_; }

  /// Runs `start` on that thread, which must be traced by now.
  pid_t run(const std::function<pid_t()>& start);

 private:
  [[noreturn]] void serve();

  sem_t asked_{};
  sem_t answered_{};
  const std::function<pid_t()>* start_ = nullptr;
  pid_t started_ = 0;
  pid_t id_ = 0;
  int error_ = 0;
};

}  // namespace wireprobe
