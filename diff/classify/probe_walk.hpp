#pragma once

#include <vector>

#include "diff/classify/site.hpp"
#include "probe/model/recording.hpp"

namespace wireprobe {

/// Servers that are compared with each other.
using Rivals = std::vector<std::size_t>;

/// Every difference in one probe, within each set of rivals.
Observations observe_probe(const Recording& recording, std::size_t probe, const std::vector<Rivals>& rivals,
                           const IgnoredBytes& ignored);

/// The samples that are evidence of what a server does: those from fresh starts if it has any, else all.
std::vector<std::size_t> telling_samples(const Capture& capture);

/// The entry of a connection in a step, if anything happened there.
const Entry* find_entry(const Transcript& transcript, std::size_t step, std::string_view conn);

/// What is ignored in the first of these samples of a server, or not repeated in the others.
std::vector<Span> unsteady_among(const Recording& recording, std::size_t probe, std::size_t server,
                                 const std::vector<std::size_t>& samples, std::size_t step,
                                 std::string_view conn, const IgnoredBytes& ignored);

}  // namespace wireprobe
