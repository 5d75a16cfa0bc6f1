#pragma once

#include <optional>
#include <string>
#include <vector>

#include "probe/flows/fuzz/edit.hpp"
#include "probe/model/probe.hpp"

namespace wireprobe {

struct KeySwap {
  Bytes real;
  Bytes lookalike;
};

/// A probe of the script, changed.
struct FuzzCase {
  Probe probe;
  std::string origin;            ///< The name of the script's probe.
  std::string change;            ///< The first operator, or empty for the probe as it was written.
  Bytes place;                   ///< Where that operator struck.
  std::size_t changes = 0;       ///< How many operators were applied.
  std::size_t first_change = 0;  ///< The steps before this one are the script's own.
  std::optional<KeySwap> swap;

  void note_change(std::size_t step, std::string_view name, std::string_view where = {});
};

/// The probe as a starting point. What it expects or waits for does not hold for other input, so `expect`
/// and `until` go.
FuzzCase seed_case(const Probe& probe);

/// Whether a step has a payload that may be changed: not in the set-up, and not very large.
bool is_mutable(const Probe& probe, std::size_t step);
std::vector<std::size_t> mutable_steps(const Probe& probe);

/// A step's payload, with `${NAME}` left in.
Bytes message_of(const Probe& probe, std::size_t step);

/// Spells the message as a person would: as a `line` where it is one, and with `repeat` for a long run.
void set_message(Probe& probe, std::size_t step, std::string_view message);

/// Cuts move with the bytes around them.
void apply_edit(Probe& probe, std::size_t step, const Edit& edit);

/// Removes what a script may not say: a step on a connection that it has closed, a `resume` with no `pause`.
void drop_impossible_steps(Probe& probe);

/// The first step after the set-up whose write is cut.
std::optional<std::size_t> cut_step(const Probe& probe);
Probe without_cuts(Probe probe);

/// The case's probe, then those that it is judged against: itself uncut; or itself with the real key, and
/// with no such key. Just the first if the case has neither a cut nor its lookalike.
std::vector<Probe> with_controls(const FuzzCase& input);

/// Orders probes by their steps, then by their bytes.
std::pair<std::size_t, std::size_t> probe_size(const Probe& probe);

/// A probe that waits, stalls or sends megabytes takes as long as hundreds of others.
bool is_slow(const Probe& probe);

}  // namespace wireprobe
