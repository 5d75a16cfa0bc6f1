#pragma once

#include <optional>
#include <string>
#include <vector>

#include "probe/model/probe.hpp"

namespace wireprobe {

/// The outline of what a server did in one step. Values, and so noise and echoes, have no part in it.
struct Answer {
  std::string protocol;  ///< Of the first message.
  std::size_t messages = 0;
  std::size_t fields = 0;
  std::size_t failures = 0;
  /// How the first failure begins: "ERR unknown command" for "-ERR unknown command 'x'".
  Bytes refusal;
  bool ended = false;
  std::optional<int> status;  ///< Of a program on stdio, in whichever step it ended.

  /// It answered, with no failure.
  bool accepts() const { return failures == 0 && (status ? *status == 0 : messages > 0); }

  /// It turned the step down: with a failure that `usual` does not outnumber, by hanging up where it usually
  /// does not, or by ending with a status other than 0.
  bool complains(const Answer& usual) const {
    return (failures > 0 && failures >= usual.failures) || status.value_or(0) != 0 ||
           (ended && !usual.ended && !status);
  }

  bool operator==(const Answer&) const = default;
};

/// One for each step of the probe, over all connections.
std::vector<Answer> answers_of(const Probe& probe, const Transcript& transcript);

}  // namespace wireprobe
