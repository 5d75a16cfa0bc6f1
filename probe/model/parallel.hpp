#pragma once

#include <cstddef>
#include <functional>

namespace wireprobe {

/// How many cores this process may run on.
std::size_t usable_cores();

/// Calls `work` for each item below `count`, in order of starting, on up to `workers` threads. `worker` is
/// below `workers` and belongs to one thread. The first exception stops further items and is rethrown here.
void for_each_parallel(std::size_t count, std::size_t workers,
                       const std::function<void(std::size_t item, std::size_t worker)>& work);

}  // namespace wireprobe
