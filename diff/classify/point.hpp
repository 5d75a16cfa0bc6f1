#pragma once

#include <span>
#include <vector>

#include "diff/classify/observation.hpp"
#include "diff/classify/partition.hpp"
#include "probe/protocol/source.hpp"

namespace wireprobe::classify {

/// The bytes that make a point in one sample.
struct Marks {
  std::vector<Span> on_wire;
  const Source* decoded = nullptr;  ///< What they lie in, if that was decompressed or unmasked.
  std::vector<Span> in_decoded;

  void add(const Source& source, Span span);
  void add(const Marks& more);
};

Marks marks_of(const Source& source, Span span);

/// What one sample did about a point.
struct Behaviour {
  std::size_t sample = 0;  ///< Index into Site::samples.
  int group = 0;           ///< Equal for those that did the same.
  Bytes label;
  Bytes variant;  ///< These two are as in Position.
  Bytes wording;
  Marks marks;
  bool is_constant = false;  ///< Even one sample shows that it is no matter of luck, as with a sorted list.
};

/// One thing that samples may differ in. Most members are as in Observation and Occurrence.
struct Point {
  Kind kind = Kind::bytes;
  Bytes subject;
  Bytes topic;
  std::vector<Behaviour> behaviours;  ///< In the order of the samples.
  /// There are too many ways to do it for a search for one that a server never takes, as with a shuffle.
  bool has_many_choices = false;
  bool amid_noise = false;
  bool whole_reply = false;
  bool one_for_the_run = false;
  bool unnamed = false;
  Follows follows = Follows::nothing;
  std::function<Advice()> advice;  ///< Asked only if the point is unstable.

  Partition groups() const;
};

/// With a behaviour for each of the samples, which has only its group.
Point point_among(Kind kind, std::span<const std::size_t> samples, const Partition& groups);

}  // namespace wireprobe::classify
