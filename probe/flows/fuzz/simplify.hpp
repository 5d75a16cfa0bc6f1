#pragma once

#include <functional>
#include <span>

#include "probe/flows/fuzz/ledger.hpp"

namespace wireprobe {

/// Gives each discovery the simplest case that keeps its signature, confirmed on fresh servers. Each stays
/// confirmed at all times. Once `out_of_time` says so, it settles for what it has.
void simplify(Lab& lab, std::span<Discovery> discoveries, const std::function<bool()>& out_of_time);

}  // namespace wireprobe
