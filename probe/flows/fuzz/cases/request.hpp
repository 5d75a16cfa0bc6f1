#pragma once

#include <string>
#include <vector>

#include "probe/model/probe.hpp"
#include "probe/protocol/edits.hpp"

// Reading and changing what one step sends. `${NAME}` stays as it is written.

namespace wireprobe {

/// Whether a step has a payload that may be changed: not in the set-up, not very large, and not a command's.
bool is_mutable(const Probe& probe, std::size_t step);
std::vector<std::size_t> mutable_steps(const Probe& probe);

Bytes request_of(const Probe& probe, std::size_t step);

/// Spells the bytes as a person would: as a `line` or in `hex` where that fits, with `repeat` for a long run,
/// and still as an `http` step or a `length` where that gives them. Cuts move with the bytes around them.
/// Does nothing, and returns false, if a length around a `${NAME}` could no longer be computed.
bool set_request(Probe& probe, std::size_t step, std::string_view bytes);

/// One short unit, many times over.
struct Run {
  Span span;
  std::size_t unit = 1;  ///< Its size.
};
std::vector<Run> long_runs(std::string_view bytes);

/// The message in which a part of the request starts.
const Message& message_holding(const Dissection& request, const Region& part);

/// Puts other text for the first use of `text` in the step, and keeps the lengths around it right.
bool replace_text(Probe& probe, std::size_t step, std::string_view text, std::string_view other);

bool has_control_bytes(std::string_view bytes);

/// Half of a `${NAME}` would be sent as it is, and its length would be counted wrongly.
bool cuts_into_a_name(const Edit& edit);

/// A key or a name, less the " #2" that tells it from the first of its kind.
inline std::string_view without_number(std::string_view key) { return key.substr(0, key.find(" #")); }

/// A field's value, without its quotes.
Span value_of(const Node& leaf);

/// The values that could be names of the client's choosing, such as keys and topics.
std::vector<Region> names_in(const Dissection& request);

/// Puts other text for each value that is this name, from step `first` on.
void rename(Probe& probe, std::string_view name, std::string_view other, std::size_t first = 0);

/// The parts of the request that `--in` names; or all of it, for no patterns.
std::vector<Region> chosen_parts(const Dissection& request, const std::vector<std::string>& patterns);

}  // namespace wireprobe
