#include "probe/report/waits.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "probe/model/basics.hpp"

namespace wireprobe {

std::optional<std::string> explain_waits(const std::string& server, std::size_t steps,
                                         const std::map<std::string, std::size_t>& waits,
                                         const std::map<std::string, std::string>& cures) {
  std::size_t waited = 0;
  for (const auto& [reason, count] : waits) waited += count;
  if (waited * 2 <= steps) return std::nullopt;
  const std::string& reason =
      std::ranges::max_element(waits, {}, [](const auto& one) { return one.second; })->first;
  const auto cure = cures.find(reason);
  return fmt::format("{} was waited for in {} of {}, because {}. {}.", server, waited,
                     count_of(steps, "step"), reason,
                     cure != cures.end() ? cure->second : "If it answers quickly, lower `idle`");
}

}  // namespace wireprobe
