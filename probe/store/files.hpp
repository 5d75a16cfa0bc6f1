#pragma once

#include <string>
#include <string_view>

#include "probe/model/basics.hpp"

namespace wireprobe {

/// Throws Error with the path and the reason.
Bytes read_file(const std::string& path);

/// Writes aside and renames, so that a reader or a crash never sees half a file. Makes missing folders.
/// A path that is not a regular file, such as /dev/stdout, is written directly. Throws Error.
void write_file(const std::string& path, std::string_view content);

/// Throws Error, with the advice to pass --force, if `path` exists and `force` is false.
void refuse_overwrite(const std::string& path, bool force);

}  // namespace wireprobe
