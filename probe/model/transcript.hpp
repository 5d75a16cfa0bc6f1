#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "probe/model/basics.hpp"
#include "probe/model/names.hpp"

namespace wireprobe {

/// `closed` is by the script; `truncated` is a TLS stream that ended with no close_notify.
enum class Ending { open, fin, reset, refused, closed, truncated };
constexpr auto names_of(Ending /*tag*/) {
  return names("open", "fin", "reset", "refused", "closed", "truncated");
}

/// What one connection saw during one step. There is an entry for the step's own connection, and for
/// any other on which bytes arrived or the ending changed. A `wait` step has no connection of its own.
struct Entry {
  std::size_t step = 0;  ///< Index into Probe::steps.
  std::string conn;
  Bytes bytes;  ///< With ports, folder and secrets replaced by their names: see masking.hpp.
  Ending end = Ending::open;
  bool timeout = false;
  std::size_t unsent = 0;              ///< Depends on socket buffers, so it is shown but never compared.
  std::string died;                    ///< "signal 6" or "status 1", in the step in which the server ended.
  std::vector<std::size_t> datagrams;  ///< UDP: the lengths that make up `bytes`.
  std::optional<int> status;           ///< stdio: the exit status, in the step in which it exited.
  std::vector<std::string> unmet;      ///< What failed here: "text", "match", "not", "end", "save NAME".
  std::string alert;  ///< TLS: the fatal alert that ended it, such as "certificate required".
  /// What the transport showed beside the bytes: "with an urgent byte", "from another port".
  std::vector<std::string> remarks;
  /// If a timer caused this: when it came, on the server's clock, counted from the start of the step.
  std::optional<Duration> after;
  /// The server's clock at the end of the step. It is kept only where the reply holds a time.
  std::optional<WallTime> clock;
  /// What the step wrote, masked, if that is not its plain payload: see sent_bytes(). It is never compared.
  std::optional<Bytes> sent;

  bool operator==(const Entry&) const = default;
};

/// The length on the wire of each name that stands in a transcript's bytes, keyed as "${PORT}".
using Widths = std::map<std::string, std::size_t, std::less<>>;

/// One replay of one probe on one server.
struct Transcript {
  std::vector<Entry> entries;  ///< By step, then in the order in which the probe first names connections.
  Widths widths;
  bool reused = false;  ///< The server was not started for this probe alone, so it may have had state.

  bool operator==(const Transcript&) const = default;
};

}  // namespace wireprobe
