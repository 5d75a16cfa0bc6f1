#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "probe/flows/fuzz/trials/lab.hpp"

namespace wireprobe {

struct ShrinkOptions {
  std::vector<std::string> only_in;  ///< The patterns of `--in`.
  /// Once it says so, shrinking settles for what it has.
  std::function<bool()> is_late = [] { return false; };
};

/// For each suspect, the simplest case that shows its difference on fresh starts of all servers; or nothing
/// if it was noise or leftover state. Until that last check, only the servers that the difference needs are
/// run.
std::vector<std::optional<Witness>> confirm_and_shrink(Lab& lab, const std::vector<Witness>& suspects,
                                                       const ShrinkOptions& options);

}  // namespace wireprobe
