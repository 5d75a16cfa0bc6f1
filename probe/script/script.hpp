#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "probe/model/script.hpp"

namespace wireprobe {

/// Reads and checks a script. Throws Error, with a message that starts "FILE:LINE:". A script may lack
/// servers or probes; the command that needs them says so. `reference` may name a server that the command
/// line gives, so the caller checks it where the script has no servers. With `with_servers` false, the
/// servers are being replaced and are not read.
Script read_script(const std::string& path, bool with_servers = true);

/// The same for text in memory. `path` is for messages and relative paths.
Script parse_script(std::string_view text, const std::string& path, bool with_servers = true);

/// Adds the fallback of each secret that has no value yet. Throws Error if a file does not hold what it
/// should.
Values with_fallbacks(Values secrets, const Script& script);

/// Reads a file that holds a mapping of servers.
std::vector<Server> read_servers(const std::string& path);

/// Reads `NAME=COMMAND`, for a server that runs in the current folder.
Server parse_server_option(std::string_view option);

/// The text of a script that will be saved at `path` and reads back to the same probes and to servers that
/// run in the same folders. `comment` opens the file.
std::string write_script(const Script& script, const std::string& path, std::string_view comment = {});

/// A JSON Schema for scripts, made from the reader's own key table.
std::string script_schema();

}  // namespace wireprobe
