#pragma once

#include <map>
#include <queue>
#include <vector>

#include "probe/flows/fuzz/operators/operators.hpp"
#include "probe/flows/random.hpp"

namespace wireprobe {

/// Every single change to some steps: the telling ones first, and each operator once before any is used
/// again.
class Plan {
 public:
  Plan(const Repertoire& repertoire, std::uint64_t seed) : repertoire_(repertoire), random_(seed) {}

  /// Plans the changes to one step. They go before those that are less telling, also before earlier ones.
  void add(const FuzzCase& origin, std::size_t step, std::initializer_list<Approach> approaches);

  bool is_done() const { return queue_.empty(); }
  FuzzCase next();
  void skip() { queue_.pop(); }

 private:
  /// Where to find a change again. Keeping the changes themselves would take too much memory.
  struct Planned {
    std::size_t due = 0;
    std::size_t origin = 0;
    std::size_t step = 0;
    Approach approach = Approach::edit;
    std::size_t change = 0;

    auto operator<=>(const Planned&) const = default;
  };

  std::size_t turn_of(const Operator& what, Approach approach, std::size_t index);

  const Repertoire& repertoire_;
  Random random_;
  std::vector<FuzzCase> origins_;
  std::priority_queue<Planned, std::vector<Planned>, std::greater<>> queue_;
  std::map<std::string, std::map<Bytes, std::size_t>> uses_;  ///< [operator][place]
};

}  // namespace wireprobe
