#pragma once

#include <functional>
#include <optional>
#include <string>

#include "probe/flows/record/history.hpp"
#include "probe/protocol/field_names.hpp"

namespace wireprobe::recorder {

/// A value in a request or a reply: all of a field, or a piece of its text.
struct Sighting {
  std::size_t step = 0;
  std::size_t conversation = 0;
  FoundField field;
  Bytes value;
  Span piece;  ///< Within the field's text.
  bool is_whole = false;
  std::string word_before;  ///< In the field's text: "orders" for the 7 of "/orders/7".
  Span wire;                ///< In a request only.
  std::optional<Coding> coding;
  const History::Heard* heard = nullptr;  ///< In a reply only.

  /// The field's name, and for a piece the word before it.
  std::string label() const;
  /// It is in a list, so the server may only be telling what there is.
  bool is_listed() const;
  bool is_in_header() const { return field.name.starts_with("header "); }
  /// It has no name, like an argument of a command.
  bool is_bare() const;
  /// The kind of thing that it is the id of, in the singular: "order". It may be empty.
  std::string noun() const;
};

/// If a visit returns true, the pieces inside that value are skipped.
using SightingVisit = std::function<bool(const Sighting&)>;

/// Only values that stand on the wire, where a name could replace them.
void for_each_sent(const History& history, std::size_t step, const SightingVisit& visit);
void for_each_heard(const History& history, std::size_t step, const SightingVisit& visit);

/// Bytes that no dissector reads have no pieces. There, a value is a run of four or more varied bytes that
/// a request shares with an earlier reply of its session. Each is given as it was heard and as it was sent.
std::vector<std::pair<Sighting, Sighting>> shared_runs(const History& history, std::size_t session);

/// A `save` that keeps just this value of a reply: by field if possible, else by regex.
std::optional<Save> save_for(const Sighting& heard);

}  // namespace wireprobe::recorder
