#pragma once

#include <string_view>

#include "probe/script/yaml/source.hpp"

namespace wireprobe::yaml {

[[noreturn]] void fail_unclosed_quote(const Source& source, std::size_t open);

/// Turns yaml-cpp's `complaint` about `offset` into an error that names the likely slip. No quote or
/// bracket is open at `from`.
[[noreturn]] void fail_syntax(const Source& source, std::size_t from, std::size_t offset,
                              std::string_view complaint);

}  // namespace wireprobe::yaml
