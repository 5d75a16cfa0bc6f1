#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "probe/model/probe.hpp"
#include "probe/protocol/edits.hpp"

namespace wireprobe {

struct FuzzCase;

/// The family of the changes that send half a message, wait, and send the rest.
constexpr std::string_view wait_in_a_message = "wait in a message";

/// One way to change a case: an edit of a request, a cut, a wait, or another order of steps.
struct Change {
  Operator what;
  /// Only for the case that the change was made for. Empty once it has been made.
  std::function<void(FuzzCase&)> apply;
  Bytes text;              ///< What it puts into a request, if anything.
  std::size_t repeat = 1;  ///< Of `text`.
};

/// A probe of the script, changed.
struct FuzzCase {
  Probe probe;
  std::string seed;  ///< The name of the script's probe.
  Bytes word;        ///< A word that the script lacks, if one was put in before `changes` were made.
  std::vector<Change> changes;
  std::size_t first_change = 0;     ///< The steps before this one are the script's own.
  std::optional<std::size_t> slot;  ///< Where WordSearch put the word, if it made this case.
  bool is_random = false;           ///< Otherwise it has one change at most.
  std::optional<KeySwap> swap;
};

/// The probe as a starting point. What it expects or waits for does not hold for other input, so `expect`
/// and `until` go.
FuzzCase seed_case(const Probe& probe);

/// The case after a change to `step`, less the steps that this makes impossible or that come long after it.
FuzzCase changed(FuzzCase input, std::size_t step, const Change& change);

/// Removes what a script may not say, such as a step on a connection that it has closed, or a computed Host
/// outside an `http` step. So what is run is what gets written.
void make_writable(Probe& probe);

/// The first step after the set-up whose write is cut.
std::optional<std::size_t> cut_step(const Probe& probe);
Probe without_cuts(Probe probe);

/// The case's probe, then its controls: the same uncut; or with the real key, and with no such key. A case
/// that has neither a cut nor its lookalike key has no control.
std::vector<Probe> with_controls(const FuzzCase& input);

/// The number of steps, then of bytes.
std::pair<std::size_t, std::size_t> probe_size(const Probe& probe);

bool has_step(const Probe& probe, Action action);

/// A probe that waits, stalls or sends megabytes takes as long as hundreds of others.
bool is_slow(const Probe& probe);

}  // namespace wireprobe
