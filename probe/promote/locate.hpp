#pragma once

#include <optional>

#include "probe/promote/reading.hpp"

// Nothing here knows a protocol. It tries the runtime's readers on the way down to a field, and keeps those
// that arrive where the dissector did. What it gives are guesses, best first, to be tried on all samples.

namespace wireprobe {

/// Readings that give the node's value in this sample. `others` show which lists are shuffled.
Readings readings_of(const Sample& sample, const FoundField& field, const Samples& others);

/// Readings that give just the spot's bytes, found within the nearest field that a test can read.
Readings readings_within(const Sample& sample, const Spot& spot, const Samples& others, Kind kind);

/// Readings that give the field where it is there, and nothing where it is not. So none goes by its place.
Readings readings_of_member(const Sample& sample, const FoundField& field, const Samples& others);

/// Readings that give a piece for each child of the node or, with none, for each message of the reply.
Readings item_readings(const Sample& sample, const Reading& of_node, const Node* node);

/// Readings of the values that `save` and `expect` see under a field's name.
std::optional<Reading> reading_by_name(const Samples& samples, std::string_view name);

/// Texts by which a node might be known among its siblings: its name, and the values in it.
std::vector<std::string_view> landmarks_of(const Node& node);

}  // namespace wireprobe
