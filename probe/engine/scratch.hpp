#pragma once

#include <string>

#include "probe/model/masking.hpp"

namespace wireprobe {

/// Makes a new folder for temporary files that other users may enter, since a server may drop its rights.
std::string make_scratch_root();

/// Leaves `folder` holding just `files`, with `places` filled in, world-readable and with a fixed time.
void prepare_scratch(const std::string& folder, const Values& files, const Values& places);

/// Removes a folder, read-only parts included. False if something is left.
bool remove_scratch(const std::string& folder);

}  // namespace wireprobe
