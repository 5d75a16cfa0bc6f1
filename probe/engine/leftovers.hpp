#pragma once

#include <sys/types.h>

#include <filesystem>
#include <vector>

namespace wireprobe {

/// Shared memory outlives a process that is killed: PostgreSQL leaves a System V segment and files in
/// /dev/shm at each start. This finds what the processes below ours have made, and removes it.
class Leftovers {
 public:
  /// Call it before the command starts.
  void begin();
  /// Call it while the processes still live.
  void collect();
  /// Call it once they have gone.
  void remove();

 private:
  std::vector<std::filesystem::path> files_before_;
  std::vector<std::filesystem::path> files_;
  std::vector<int> segments_;
};

/// The resident memory of all the processes below this one, in bytes. Shared pages count for each.
std::size_t memory_below(pid_t ancestor);

}  // namespace wireprobe
