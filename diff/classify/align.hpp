#pragma once

#include <vector>

#include "diff/classify/path.hpp"

namespace wireprobe::classify {

using Sequence = std::vector<const Message*>;

/// Whether the protocol gives each message a type, as MQTT does with "Publish Ack".
bool has_type(const Message& message);

/// Two messages are compared field by field only if this is equal: their type, or else their outcome.
std::pair<std::string_view, Outcome> class_of(const Message& message);

/// Which messages of the samples answer the same thing.
struct Alignment {
  /// For each sample. Equal for those whose messages are of the same classes.
  Partition classes;
  /// Each message is in one column, with at most one of each other sample.
  std::vector<Fields> columns;
};

Alignment align(const std::vector<Sequence>& sequences);

/// Equal for messages with the same keys or the same first word, whatever their values.
std::size_t sort_of(const Message& message);

}  // namespace wireprobe::classify
