#pragma once

#include <vector>

#include "diff/classify/judge.hpp"

namespace wireprobe::classify {

/// Gathers the many places where one point of style shows in a site's replies, to be judged as one.
class StyleTally {
 public:
  explicit StyleTally(Judge& judge) : judge_(judge) {}

  /// `hiding` describes the rule that hides the point, if one does.
  void add(const Point& point, Bytes hiding = {});
  void judge_all();

 private:
  struct Gathered {
    Point point;  ///< With a behaviour for every sample of the site.
    Bytes hiding;
    /// The servers that differ from themselves. One object in random order must not hide another's order.
    std::vector<std::size_t> varying;
    std::vector<Partition> partitions;
  };

  Judge& judge_;
  std::vector<Gathered> gathered_;
};

}  // namespace wireprobe::classify
