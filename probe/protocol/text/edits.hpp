#pragma once

#include "probe/protocol/edits.hpp"

namespace wireprobe {

/// Quotes and blanks in a line of words; and the keys of `key: value` lines and `key=value` words.
void add_text_edits(const EditSite& site);

}  // namespace wireprobe
