#pragma once

#include <string_view>

#include "probe/model/probe.hpp"

namespace wireprobe {

/// Up to 24 letters, `_` and `-`, starting with a letter: a command or a word of a sentence, not an id.
bool is_plain_word(std::string_view word);

/// The last few thousand bytes that a probe has sent by some step, on any connection.
class RecentlySent {
 public:
  RecentlySent(const Probe& probe, std::size_t step);

  /// Whether a word of a reply repeats data that was sent, in any letter case.
  bool echoes(std::string_view word) const;

 private:
  Bytes lower_case_;
};

}  // namespace wireprobe
