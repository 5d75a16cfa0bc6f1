#pragma once

#include <string>
#include <vector>

#include "diff/finding.hpp"
#include "probe/report/report.hpp"

namespace wireprobe {

/// The places of a finding in which the servers do the same about the same field.
struct Content {
  std::vector<const Occurrence*> places;  ///< Either all are accepted, or none.
  bool repeats_field = false;             ///< An earlier content is about the same field.

  const Occurrence& first() const { return *places.front(); }
};

/// The first has the finding's first place. Then come the new ones, other fields before other values.
std::vector<Content> contents_of(const Recording& recording, const Finding& finding);

/// The groups of a place in the order in which they are shown: the reference's first.
std::vector<const Group*> groups_in_order(const Report& report, const Occurrence& place);

/// "first, step 2 on subscriber". The connection is named only if it is not the step's own.
std::string place_words(const Recording& recording, const Occurrence& place);

/// "in first, step 2" for one place, and else "in first, second and 3 more".
std::string where_words(const Recording& recording, const Content& content, std::size_t most_probes);

/// The names of the probes that these places are in, each once, in the order of the script.
std::vector<std::string> probes_of(const Recording& recording, const std::vector<const Occurrence*>& places);
std::vector<std::string> probes_of(const Recording& recording, const Finding& finding);

}  // namespace wireprobe
