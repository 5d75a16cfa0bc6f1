#pragma once

#include <cstdint>
#include <iterator>
#include <random>
#include <utility>

namespace wireprobe {

/// Seeded choices that are the same on every machine. The standard fixes what its engines yield, but not
/// what its distributions or std::shuffle make of that. Draw once in a statement, since compilers differ
/// in the order in which they evaluate operands.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  /// From 0 to `bound` - 1. `bound` must not be 0.
  std::size_t below(std::size_t bound) { return engine_() % bound; }
  bool one_in(std::size_t times) { return below(times) == 0; }

  template <typename Range>
  const auto& pick(const Range& range) {
    return range[below(std::size(range))];
  }

  template <typename Range>
  void shuffle(Range& range) {
    for (std::size_t left = std::size(range); left > 1; --left)
      std::swap(range[left - 1], range[below(left)]);
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace wireprobe
