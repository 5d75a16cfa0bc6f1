#pragma once

#include <vector>

#include "diff/classify/observation.hpp"
#include "diff/classify/rules.hpp"
#include "diff/noise/varying.hpp"
#include "probe/protocol/conversation.hpp"

namespace wireprobe {

/// The parts of one reply that are noise or ignored.
struct Unsteady {
  std::vector<Span> spans;  ///< On the wire. Any noise in a compressed body makes all of that unsteady.
  /// Each decompressed or unmasked part that has some, with the spans in it as its marks.
  std::vector<Decoded> decoded;
};

}  // namespace wireprobe

namespace wireprobe::classify {

/// One replay of a probe on one server. Samples are compared just as servers are, so whatever finds a
/// difference between servers also finds where a server differs from itself.
struct Sample {
  std::size_t server = 0;
  std::size_t index = 0;  ///< Into Capture::samples.
  std::size_t taken = 1;  ///< How many of its server's samples take part.
  bool is_stored = false;
  const Transcript* transcript = nullptr;
  noise::FirstFields* first_fields = nullptr;

  // At one site.
  const Entry* entry = nullptr;  ///< Stands in for silence, too.
  const Reply* reply = nullptr;
  bool is_seconded = false;  ///< As in noise::ServerSamples.
  /// If the entry joins several steps: how many of its bytes came in the earlier ones.
  std::optional<std::size_t> earlier_bytes;
};

/// One connection during one step of one probe.
struct Site {
  const Probe& probe;
  std::size_t probe_index = 0;
  std::size_t step = 0;
  std::string_view conn;
  std::vector<Sample> samples;  ///< By server.
};

/// Dissects the replies of one probe, with what `ignore: bytes` matches blanked.
struct Dissecting {
  Dissecting(const Probe& probe, const IgnoredBytes& ignored_bytes);

  const IgnoredBytes& ignored;
  ProbeDissector dissector;
};

/// Judges the bytes and endings of the site's samples, which need not have their replies yet.
void compare_site(Site& site, Dissecting& dissecting, Observations& seen);

/// The parts of the first sample's bytes that are ignored or that the others do not repeat, with the length
/// fields that count them. All the samples must be of one server.
Unsteady unsteady_at(Site& site, Dissecting& dissecting);

}  // namespace wireprobe::classify
