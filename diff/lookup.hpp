#pragma once

#include <map>
#include <string_view>

#include "diff/compare.hpp"

namespace wireprobe {

/// Finds findings by any unique start of their ids. It refers to the comparison.
class FindingsById {
 public:
  explicit FindingsById(const Comparison& comparison);

  /// Throws Error, with the ids to choose from, if there is no such finding or more than one.
  const Finding& find(std::string_view prefix) const;

 private:
  bool has(std::string_view prefix) const;

  const Comparison& comparison_;
  std::map<std::string_view, const Finding*> by_id_;
};

}  // namespace wireprobe
