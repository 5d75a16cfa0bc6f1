#include "probe/engine/capacity.hpp"

#include <gtest/gtest.h>

#include <atomic>
#include <thread>
#include <vector>

namespace wireprobe {
namespace {

/// The most threads that held a place at once.
int most_inside(std::size_t size, std::size_t each) {
  Capacity capacity{size};
  std::atomic<int> inside = 0;
  std::atomic<int> most = 0;
  std::vector<std::jthread> threads(8);
  for (std::jthread& thread : threads) {
    thread = std::jthread{[&] {
      const Capacity::Place place = capacity.enter(each);
      const int now = ++inside;
      for (int seen = most; seen < now && !most.compare_exchange_weak(seen, now);) continue;
      std::this_thread::sleep_for(std::chrono::milliseconds{2});
      --inside;
    }};
  }
  threads.clear();
  return most;
}

TEST(Capacity, HoldsNoMoreThanFits) { EXPECT_LE(most_inside(1200, 500), 2); }

TEST(Capacity, LetsInWhatIsTooLargeAlone) { EXPECT_EQ(most_inside(1200, 5000), 1); }

}  // namespace
}  // namespace wireprobe
