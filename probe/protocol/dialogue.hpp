#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "probe/model/probe.hpp"

namespace wireprobe {

/// One step on one connection: what the client sent, and then what the server did.
struct Turn {
  std::size_t step = 0;
  Span sent;                     ///< Within all that the client sent on the connection. It may be empty.
  const Entry* entry = nullptr;  ///< Never null.
};

/// The bytes of one connection, in both directions, masked.
struct Dialogue {
  std::string_view conn;
  std::string_view protocol;  ///< As the script names it, or empty.
  std::string_view sent;
  std::vector<Turn> turns;
  const Widths* widths = nullptr;  ///< Never null.
  bool datagrams = false;          ///< Each turn sent one datagram, and Entry::datagrams has the replies'.
};

struct DissectOptions {
  /// What `ignore: bytes` matches in some bytes, as joined_spans() leaves it. It is asked about each reply,
  /// and about what a compressed part of one decodes to.
  std::function<std::vector<Span>(std::string_view)> ignored;
  /// Whether nodes get `hidden_by` from the probe's presets.
  bool presets = true;
  /// For a caller that knows the transport to be UDP. Else a reply in datagrams tells it.
  bool datagrams = false;
};

}  // namespace wireprobe
