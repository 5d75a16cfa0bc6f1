#pragma once

#include <memory>
#include <string>
#include <vector>

#include "probe/model/acceptance.hpp"
#include "probe/model/basics.hpp"
#include "probe/model/kind.hpp"

namespace wireprobe {

/// The content of a gzipped body or of a WebSocket frame, when the difference is inside it.
struct Decoded {
  std::shared_ptr<const Bytes> bytes;  ///< Null if the difference is plain to see on the wire.
  std::vector<Span> marks;
};

/// Servers that behaved alike in one place.
struct Group {
  std::vector<std::size_t> servers;  ///< Indexes into Recording::servers, ascending.
  /// What they did about the finding's point, in a few words of raw bytes: "400", "closes", "spaced".
  Bytes label;
  /// For each of `servers`, the bytes of its entry that make the point. An empty span marks the place of
  /// something absent; there are no spans when the point is silence or an ending.
  std::vector<std::vector<Span>> marks;
  /// For each of `servers`, which of Capture::samples its marks refer to.
  std::vector<std::size_t> samples;
  std::vector<Decoded> decoded;  ///< For each of `servers`, or empty.
  /// What they did, less all that depends on the input, as it goes into the id. Set by merge().
  Bytes gist;

  std::size_t sample(std::size_t member) const { return member < samples.size() ? samples[member] : 0; }
  const Decoded* decoded_of(std::size_t member) const {
    return member < decoded.size() && decoded[member].bytes ? &decoded[member] : nullptr;
  }
};

/// Another difference in the same place of which this one may be only a side.
enum class Follows {
  nothing,
  ending,      ///< "Connection: close" goes with closing.
  error_page,  ///< A failure's reason phrase and Content-Type go with its page.
};

/// One place where a finding shows.
struct Occurrence {
  std::size_t probe = 0;  ///< Index into Recording::probes.
  std::size_t step = 0;   ///< Index into Probe::steps.
  std::string conn;
  /// For `unstable`, a server that differs from itself stands in two groups, with different samples.
  std::vector<Group> groups;
  Bytes subject;  ///< As Finding::subject, which names only the first occurrence's.
  /// The rest of the reply was not compared between the groups, as it follows from this point.
  bool whole_reply = false;
  bool amid_noise = false;  ///< It is in a field of which other parts are noise.
  bool confirmed = false;   ///< It showed again on fresh servers.
  bool accepted = false;
  bool lapsed = false;  ///< It showed on reused servers, and not on fresh ones.
  bool varied = false;  ///< Something in this reply that no rule hides is noise, or unstable.
  double chance = 0;    ///< That copies of one server would have given such samples.
  Follows follows = Follows::nothing;
  bool unnamed = false;  ///< The value has no name of its own: it is a whole body, a line or a word.

  // The rest is set by merge() and apply_acceptances().
  Kind kind = Kind::bytes;  ///< The finding's, unless this is a consequence.
  Bytes topic;              ///< The subject, less indexes and data.
  /// It has the same cause as another place of its finding, as "Connection: close" has with closing.
  bool is_consequence = false;
  std::string accepted_by;        ///< The id of the entry of accepted.yaml.
  std::vector<Deed> accepted_as;  ///< If this place was accepted with other content, that content.
};

struct Finding {
  std::string id;  ///< "KIND-xxxxxxxx", a hash of the signature.
  Kind kind = Kind::bytes;
  Bytes subject;                                 ///< The field, header or point of style, if there is one.
  std::vector<std::vector<std::size_t>> groups;  ///< Over all occurrences; no server is in two.
  /// In probe order, except that the first is the one to show: one that is new and confirmed, if any.
  std::vector<Occurrence> occurrences;
  bool confirmed = false;
  bool accepted = false;  ///< Every occurrence is.
  std::string why;        ///< From the acceptance.
  std::string advice;     ///< For `unstable`: the `ignore` rule that would silence it, as YAML.
};

}  // namespace wireprobe
