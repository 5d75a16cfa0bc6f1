#pragma once

#include <optional>

#include "diff/noise/pieces.hpp"

namespace wireprobe::noise {

/// Gives a piece for all the offsets at which the same servers vary, and one for those at which servers are
/// steady but differ. Where a server's values differ in size, offsets count from the end too.
std::vector<Piece> cut_bytes(const Sampling& sampling, const std::vector<std::string_view>& values,
                             const std::vector<Span>& skipped);

/// The integers of 4 or 8 bytes that follow the servers' clocks, as pieces in decimal. Their high bytes look
/// steady within one run, and are not.
std::vector<Piece> find_binary_times(const Sampling& sampling, const std::vector<std::string_view>& values,
                                     const std::vector<std::optional<WallTime>>& clocks);

}  // namespace wireprobe::noise
