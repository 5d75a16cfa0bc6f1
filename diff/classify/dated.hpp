#pragma once

#include <algorithm>

#include "diff/classify/fields.hpp"
#include "diff/noise/slow_times.hpp"

namespace wireprobe::classify {

/// Whether a field may differ from a stored one only because the runs were made at other times.
inline bool may_differ_by_date(const Site& site, const Fields& fields) {
  const auto is_stored = [&](const Field& field) { return site.samples[field.sample].is_stored; };
  const auto is_dated = [&](const Field& field) {
    const auto& clock = site.samples[field.sample].entry->clock;
    return clock && !is_opaque(field) && noise::holds_slow_time(field.node->raw(), *clock);
  };
  const auto times_in = [](const Field& field) {
    const std::string_view text = field.node->raw();
    std::vector<std::string_view> times;
    for (auto time = noise::find_date_or_time(text); time; time = noise::find_date_or_time(text, time->end))
      times.push_back(time->of(text));
    return times;
  };
  return std::ranges::any_of(fields, is_stored) && std::ranges::all_of(fields, is_dated) &&
         !all_alike(fields, times_in);
}

}  // namespace wireprobe::classify
