#pragma once

#include <set>
#include <string>
#include <vector>

#include "probe/flows/fuzz/cases/case.hpp"
#include "probe/model/server.hpp"

namespace wireprobe {

/// A field of one of the script's requests, which other requests may borrow.
struct KnownField {
  Bytes key;
  Bytes value;
  Bytes parent;  ///< The key and type of what holds it, if that is a set of members.
  Bytes extent;

  auto operator<=>(const KnownField&) const = default;
};

/// What the operators may do, and what they have to work with.
struct Repertoire {
  bool connections = true;           ///< Several at once, and a reset.
  bool streams = true;               ///< A write may be cut, and a connection half closed.
  bool waits = false;                ///< Minutes of a server's time cost next to none of ours.
  std::vector<std::string> only_in;  ///< The patterns of `--in`.
  std::string reply_protocol;
  std::set<KnownField> fields;
};

/// Sets what follows from the servers' transports and from the probes.
Repertoire repertoire_of(const std::vector<Server>& servers, const std::vector<Probe>& probes);

/// Every edit of a payload. The same input gives the same list.
std::vector<Edit> edits_of(const Dissection& request, std::string_view eol, const Repertoire& repertoire);

enum class Approach { sequence, edit, cut, wait };

/// Every change of one approach to one step. The same input gives the same list.
std::vector<Change> changes_of(const Probe& probe, std::size_t step, Approach approach,
                               const Repertoire& repertoire);

/// The probe with its requests in their other syntax, if they have one: arrays for inline commands.
Probe respelt(Probe probe, const Repertoire& repertoire);

/// Of a long request, at most this many messages and fields are changed, evenly spread.
constexpr std::size_t most_messages = 32;
constexpr std::size_t most_fields = 96;

// The parts of the above.
void add_byte_edits(const EditSite& site, const Dissection& request);
void add_field_edits(const EditSite& site, const Repertoire& repertoire);
void learn_fields(const Message& message, std::set<KnownField>& fields);
std::vector<Change> sequence_changes(const Probe& probe, std::size_t step, const Repertoire& repertoire);
std::vector<Change> wait_changes(const Probe& probe, std::size_t step, const Repertoire& repertoire);

}  // namespace wireprobe
