#pragma once

#include "probe/protocol/echoes.hpp"

namespace wireprobe::classify {

/// A failure's wording without what depends on the input: "unknown command 'FOO'" is "unknown command ".
Bytes gist_of(std::string_view wording, const RecentlySent& sent);

}  // namespace wireprobe::classify
