#pragma once

#include <optional>
#include <string>

namespace wireprobe {

/// Why real time has to pass for a server.
struct Doubt {
  std::string reason;    ///< Completes "it was waited for because ...".
  std::string cure;      ///< A sentence, if the user can do better than lowering `idle`.
  bool passing = false;  ///< It is at work, as opposed to waiting for something.

  bool operator==(const Doubt&) const = default;
};

using MaybeDoubt = std::optional<Doubt>;

inline Doubt still_running() { return {.reason = "it was still running", .passing = true}; }

inline Doubt not_inspectable() {
  return {
      "its processes may not be inspected",
      "Keep it from changing its user, or give wireprobe CAP_SYS_PTRACE (docker run --cap-add SYS_PTRACE)"};
}

inline Doubt outside_contact() {
  return {"it talks to something outside its own processes", "Start that backend in the same `run` command"};
}

}  // namespace wireprobe
