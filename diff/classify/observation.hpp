#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "diff/finding.hpp"

namespace wireprobe {

/// A server's part in a signature.
struct Position {
  std::size_t server = 0;
  int group = 0;
  /// What it did, less all that depends on the input. Empty where only the grouping matters.
  Bytes variant;
  Bytes wording;  ///< The text that `variant` is the gist of, if it is one.

  bool operator==(const Position& other) const {
    return server == other.server && group == other.group && variant == other.variant;
  }
};

/// The `ignore` rule that silences an unstable field, as YAML.
struct Advice {
  std::string here = "kind: unstable";  ///< `field: .items[2].id`
  std::string anywhere = here;          ///< `field: .items[*].id`

  /// Widens it, so that it silences the other's place too.
  void add(const Advice& other) {
    if (here != other.here) here = anywhere;
  }
};

/// A difference in one place, before it is merged with its like in other places.
struct Observation {
  Kind kind = Kind::bytes;
  Bytes topic;                      ///< The subject, less indexes and data.
  std::vector<Position> positions;  ///< By server.
  bool one_for_the_run = false;     ///< Its signature leaves out the positions.
  Occurrence occurrence;
  std::optional<Advice> advice;  ///< If it is unstable.
};

/// How many differences were set aside, by cause.
using Tally = std::map<Bytes, std::size_t>;

/// All that is seen in one probe.
struct Observations {
  struct Noise {
    std::size_t step = 0;
    std::string conn;
    Bytes topic;
  };
  std::vector<Observation> differences;
  std::vector<Noise> noise;
  Tally set_aside;
  bool is_doubtful = false;  ///< Something that is no finding yet could become one with more samples.
};

}  // namespace wireprobe
