#pragma once

#include <memory>
#include <vector>

#include "diff/classify/site.hpp"
#include "probe/model/recording.hpp"

namespace wireprobe {

/// Finds the parts of a reply that are noise or ignored. It remembers how far it has read a probe, so ask
/// about a probe's steps in their order.
class UnsteadyParts {
 public:
  UnsteadyParts(const Recording& recording, const IgnoredBytes& ignored)
      : recording_(recording), ignored_(ignored) {}

  /// What is ignored in one sample of a server, or is not repeated in its other telling samples. A span
  /// covers a whole word or time, not just the digits that happened to change.
  Unsteady in(std::size_t probe, std::size_t server, std::size_t sample, std::size_t step,
              std::string_view conn);

 private:
  const Recording& recording_;
  const IgnoredBytes& ignored_;
  std::size_t probe_ = 0;
  std::unique_ptr<classify::Dissecting> dissecting_;
};

}  // namespace wireprobe
