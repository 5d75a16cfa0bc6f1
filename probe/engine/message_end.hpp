#pragma once

#include <span>
#include <string_view>

namespace wireprobe {

/// Where the message ends in which a match ends: with its line in text, and else with the read that brought
/// it. `reads` are the lengths that make up `bytes`.
std::size_t end_of_message(std::string_view bytes, std::span<const std::size_t> reads, std::size_t match_end,
                           bool are_datagrams);

}  // namespace wireprobe
