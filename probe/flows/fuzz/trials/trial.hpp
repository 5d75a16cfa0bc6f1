#pragma once

#include <string>
#include <vector>

#include "diff/finding.hpp"
#include "probe/flows/fuzz/cases/case.hpp"
#include "probe/flows/fuzz/trials/answer.hpp"
#include "probe/model/recording.hpp"

namespace wireprobe {

/// Indexes of servers, ascending.
using ServerSet = std::vector<std::size_t>;

/// Two servers that a difference tells apart. One that crashes, or differs from its control, stands twice.
struct Contrast {
  std::size_t first = 0;
  std::size_t second = 0;
  Bytes identity;  ///< The part of the finding's id that concerns these two.

  auto operator<=>(const Contrast&) const = default;
};

/// A finding, in one place of one case.
struct Difference {
  Kind kind = Kind::bytes;
  std::string id;
  /// For `split` and `ignored-key`, the first group is the servers at fault, and a second the rest.
  Occurrence where;
  std::vector<Contrast> contrasts;  ///< Sorted.
  std::vector<Answer> answers;      ///< [server]: in this step.
  /// It was there before the case's first change, or comes after the servers have gone different ways.
  bool is_incidental = false;

  /// One server of each group, or the first that is at fault: enough to see the difference.
  ServerSet needed_servers() const;
};

/// Whether the kind compares a server with its own answer to a control.
constexpr bool needs_control(Kind kind) { return kind == Kind::split || kind == Kind::ignored_key; }

/// False for a failed `save`, a request that no server answers, and a server's own whims.
constexpr bool is_about_the_input(Kind kind) {
  return kind != Kind::expectation && kind != Kind::silence && kind != Kind::unstable;
}

/// A case that has been run. With one sample, its differences may be noise.
struct Trial {
  FuzzCase input;
  Recording recording;  ///< Of with_controls(input). Servers that did not take part have no samples.
  std::vector<std::vector<Answer>> answers;  ///< [server][step]: in the first sample of the case itself.
  std::vector<Difference> differences;       ///< In the order of the steps.

  /// The difference that is about the same as `wanted`, that tells the same of these servers apart, and in
  /// which each of them answers, refuses and hangs up as it did there; or null.
  const Difference* find(const Difference& wanted, const ServerSet& servers) const;
};

/// A case, and the one difference for which it is of interest.
struct Witness {
  Trial trial;
  Difference difference;
  bool is_shrunk = false;
};

/// Compares the servers with each other, and each with its answers to the controls.
Trial judged(FuzzCase input, Recording recording);

}  // namespace wireprobe
