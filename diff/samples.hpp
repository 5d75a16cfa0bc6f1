#pragma once

#include <string_view>
#include <vector>

#include "probe/model/recording.hpp"

namespace wireprobe {

/// Ends the name of a server whose captures come from --against.
constexpr std::string_view stored_suffix = "@stored";
inline bool is_stored(std::string_view server) { return server.ends_with(stored_suffix); }

/// The samples that are evidence of what a server does: those from fresh starts if it has any, else all.
std::vector<std::size_t> telling_samples(const Capture& capture);

/// The entry of a connection in a step, if anything happened there.
const Entry* find_entry(const Transcript& transcript, std::size_t step, std::string_view conn);

/// Stands in for the entry of a step in which nothing happened.
const Entry& empty_entry(Ending end);

/// Whether the server sent something or ended something.
bool has_event(const Entry& entry);

/// Whether two timers differ by more than 1 s and 25%.
bool are_far_apart(Duration one, Duration other);

/// Whether two entries hold the same, for the purpose of comparing.
bool same_behaviour(const Entry& left, const Entry& right);

/// "stays open", "closes", "exits with status 1".
Bytes ending_words(const Entry& entry);

/// Keeps Entry::clock only where a reply may hold a time, so that steady servers give identical captures.
/// Comparing gives the same before and after.
void drop_needless_clocks(Recording& recording);

}  // namespace wireprobe
