#pragma once

#include <string_view>
#include <vector>

#include "diff/finding.hpp"
#include "diff/unsteady.hpp"
#include "probe/model/acceptance.hpp"
#include "probe/model/recording.hpp"

namespace wireprobe {

/// Tells what the servers did in a place, as accepted.yaml holds it: all that the finding stands for there,
/// with `${*}` for noise and ignored bytes.
class Contents {
 public:
  enum class Spelling {
    in_place,
    anywhere,  ///< The same value in several elements of a list counts once.
    format_1,  ///< Noise is `*`.
  };

  Contents(const Recording& recording, const IgnoredBytes& ignored)
      : recording_(recording), unsteady_(recording, ignored) {}

  std::vector<Deed> deeds(const Occurrence& place, Spelling spelling) const;

 private:
  Bytes content(const Occurrence& place, const Group& group, std::size_t member, Spelling spelling) const;

  const Recording& recording_;
  mutable UnsteadyParts unsteady_;
};

/// "spaced", "CRLF". It holds nothing that depends on the reply, such as the size of a compressed body.
Bytes style_name(const Group& group);

bool has_noise(const std::vector<Deed>& deeds);

/// Whether a server still does what was accepted. A number that was noise in either run is like any number,
/// since noise such as a duration may go unnoticed in one run and show in the next. A timer may be as far off
/// as two servers may be without a `timing` finding.
bool is_same_content(Kind kind, std::string_view accepted, std::string_view now);

}  // namespace wireprobe
