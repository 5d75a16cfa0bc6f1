#pragma once

#include <unordered_map>
#include <vector>

#include "diff/classify/point.hpp"
#include "diff/classify/site.hpp"

namespace wireprobe::classify {

/// Turns the points at one site that are findings into observations.
class Observer {
 public:
  Observer(const Site& site, Observations& seen) : site_(site), seen_(seen) {}

  /// `shown` has one behaviour for each server that takes part, and `sides` has their groups.
  void add(const Point& point, const std::vector<const Behaviour*>& shown, const Partition& sides,
           double chance);
  /// Shows the first sample of each server that has a side.
  void add_difference(const Point& point, const noise::Sampling& sampling, const noise::Contrast& contrast);
  /// Shows two samples of each server that varies.
  void add_unstable(const Point& point, const noise::Sampling& sampling, const noise::Contrast& contrast);

 private:
  Observation observation_of(const Point& point, const std::vector<const Behaviour*>& shown,
                             const Partition& sides, double chance);
  void add_member(Group& group, const Behaviour& behaviour);
  std::shared_ptr<const Bytes> copy_of(const Source& source);
  void keep(Observation observation);

  const Site& site_;
  Observations& seen_;
  std::unordered_multimap<Bytes, std::size_t> by_topic_;  ///< This site's differences in `seen_`.
  std::unordered_map<const Source*, std::shared_ptr<const Bytes>> copies_;
};

}  // namespace wireprobe::classify
