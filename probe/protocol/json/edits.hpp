#pragma once

#include "probe/protocol/edits.hpp"
#include "probe/protocol/json/syntax.hpp"

namespace wireprobe {

/// For each object and array in a message of any protocol: on a line, in a body, after a length. Not all of
/// the results are valid JSON.
void add_json_edits(const EditSite& site);
/// Each makes the value smaller, and leaves it valid.
void add_json_reductions(const EditSite& site);

/// The same for one value, whose text is the site's source.
void vary_json(const EditSite& site, const Json& json);
void reduce_json(const EditSite& site, const Json& json);

}  // namespace wireprobe
