#pragma once

#include <string>
#include <vector>

#include "probe/promote/evidence.hpp"

namespace wireprobe {

/// One thing that a test can assert, in a form that can also be tried on captures.
struct Condition {
  enum class Test {
    equals,     ///< The reply is `text`.
    contains,   ///< It holds `text`.
    matches,    ///< The RE2 pattern `text` is found in it.
    count,      ///< The pattern is found `number` times.
    slice,      ///< It holds `text` at offset `number`.
    size,       ///< It is `number` bytes long.
    datagrams,  ///< It came in datagrams of `sizes`.
    ending,     ///< The connection's ending is named `text`.
    running,
    status,  ///< The program has exited with `number`.
    timed_out,
  };
  Test test = Test::equals;
  Bytes text;
  std::size_t number = 0;
  bool wanted = true;  ///< False turns the test round.
  std::vector<std::size_t> sizes;
  std::string words;  ///< What the pattern stands for, as a noun: "a successful reply".

  /// For a part of the script's `expect`, `save` or `until`. These apply to the bytes before masking, so
  /// where the engine has judged them, its word in Entry::unmet is taken.
  bool from_script = false;
  std::string unmet_key;
  bool wanted_if_met = true;

  bool operator==(const Condition&) const = default;
};

Condition negated(Condition condition);

bool holds(const Condition& condition, const Specimen& observation);
bool holds_for_all(const Condition& condition, std::span<const Specimen> observations);

/// Whether it says that something is in the reply, so that silence would fail it.
bool needs_reply(const Condition& condition);

/// Completes the sentence "expected ...".
std::string condition_words(const Condition& condition);

/// Each match, without overlaps.
std::vector<Span> find_all(std::string_view pattern, std::string_view bytes);

}  // namespace wireprobe
