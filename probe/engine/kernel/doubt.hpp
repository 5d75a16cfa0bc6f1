#pragma once

#include <optional>
#include <string>

namespace wireprobe {

/// Why a server may still have something to say.
struct Doubt {
  std::string reason;    ///< Completes "it was waited for because ...".
  bool passing = false;  ///< It is at work, as opposed to waiting for something.
};

using MaybeDoubt = std::optional<Doubt>;

inline Doubt still_running() { return {"it was still running", true}; }
inline Doubt not_inspectable() { return {"its processes may not be inspected in /proc"}; }

}  // namespace wireprobe
