#pragma once

#include "probe/model/probe.hpp"
#include "probe/report/view/excerpt.hpp"

namespace wireprobe {

/// How to tell what the client did in a step.
struct SentStyle {
  Frame frame;
  /// Whose bytes to show, where each server is sent its own tokens, cookies and lengths.
  const Transcript* transcript = nullptr;
  /// A request of more rows than this is cut down to its point: its Host and User-Agent go, its body stays.
  std::size_t whole_up_to = SIZE_MAX;
};

/// What the client does in a step: its bytes, or "half-closes". It starts with the connection's name if
/// that is not the default.
Lines describe_step(const Probe& probe, std::size_t step, SentStyle style);

}  // namespace wireprobe
