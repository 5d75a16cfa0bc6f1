#pragma once

#include <string_view>
#include <vector>

#include "diff/finding.hpp"
#include "probe/model/recording.hpp"

namespace wireprobe {

/// The first bytes that a group marks in the reply of one of its servers, decoded if they were coded.
std::string_view first_marked(const Recording& recording, const Occurrence& place, const Group& group,
                              std::size_t member = 0);

/// What a group does, in raw bytes: its label, or what it marks where that says more.
std::string_view words_of(const Recording& recording, const Occurrence& place, const Group& group);

/// Where a field differs in several elements of a list, the label has only the first value. These are the
/// rest.
std::vector<std::string_view> further_values(const Recording& recording, const Occurrence& place,
                                             const Group& group);

}  // namespace wireprobe
