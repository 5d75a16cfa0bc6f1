#pragma once

#include <string>

#include "probe/engine/process/messages.hpp"

namespace wireprobe {

/// A lane's hold on a keeper process (keeper.hpp), which ends when the channel is closed.
struct KeeperHandle {
  Fd channel;
  pid_t pid = 0;
  pid_t spawner = 0;
  int filter_error = 0;  ///< Why it lacks the filter that was asked for.
};

/// A process that forks keepers, since wireprobe itself cannot fork once it has threads. It also owns the
/// scratch folders, and removes them when wireprobe and all keepers have gone.
class Nursery {
 public:
  Nursery();
  /// Waits for that, so close every keeper first.
  ~Nursery();

  const std::string& scratch_root() const { return scratch_root_; }

  /// Threads may call it side by side.
  KeeperHandle make_keeper(Oversight oversight) const;

 private:
  std::string scratch_root_;
  Fd channel_;
  pid_t pid_ = 0;
};

}  // namespace wireprobe
