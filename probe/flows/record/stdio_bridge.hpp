#pragma once

#include <span>
#include <string>

#include "probe/model/server.hpp"

/// The proxy knows only sockets. For a server on stdio, wireprobe starts itself as a helper on each side of
/// it.
namespace wireprobe::recorder {

/// A server on a Unix socket that starts `server` anew for each connection, with that as its input and
/// output.
Server behind_a_socket(Server server);

/// A shell command that passes its input and output on to this port of 127.0.0.1.
std::string relay_command(const std::string& port);

/// If these are the arguments of a helper, does its work and never returns.
void run_stdio_helper(std::span<const std::string> arguments);

/// One word for `sh`.
std::string shell_word(std::string_view text);

}  // namespace wireprobe::recorder
