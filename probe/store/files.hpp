#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "probe/model/basics.hpp"

namespace wireprobe {

/// Throws Error with the path and the reason, also if the file holds more than `limit` bytes.
Bytes read_file(const std::string& path, std::size_t limit = SIZE_MAX);

/// The same, but empty if there is no such file.
std::optional<Bytes> read_file_if_present(const std::string& path, std::size_t limit = SIZE_MAX);

/// Whether a readable file holds exactly `content`. It never has the whole file in memory.
bool file_holds(const std::string& path, std::string_view content);

/// Writes aside and renames, so that a reader or a crash never sees half a file. Makes missing folders.
/// A path that is not a regular file, such as /dev/stdout, is written directly. Throws Error.
void write_file(const std::string& path, std::string_view content);

/// Throws Error, with the advice to pass --force, if `path` exists and `force` is false.
void refuse_overwrite(const std::string& path, bool force);

}  // namespace wireprobe
