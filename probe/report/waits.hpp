#pragma once

#include <map>
#include <optional>
#include <string>

namespace wireprobe {

/// If a server was waited for at most of its steps: a sentence with the commonest reason, and what would cure
/// that. `waits` counts the steps by reason.
std::optional<std::string> explain_waits(const std::string& server, std::size_t steps,
                                         const std::map<std::string, std::size_t>& waits,
                                         const std::map<std::string, std::string>& cures);

}  // namespace wireprobe
