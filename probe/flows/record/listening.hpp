#pragma once

#include <exception>
#include <functional>
#include <string>
#include <vector>

#include "probe/engine/engine.hpp"
#include "probe/flows/record/traffic.hpp"
#include "probe/model/probe.hpp"

namespace wireprobe::recorder {

struct ListenOptions {
  /// A program and its arguments, in which `$PORT` and `$SERVER` are filled in, or one shell command. With
  /// none, the proxy listens on `port` until Ctrl-C; with no port either, our own input and output are the
  /// client.
  std::vector<std::string> client;
  std::optional<std::uint16_t> port;
  std::function<void(const std::string&)> say;
};

/// What happened while the client ran.
struct Listened {
  Traffic traffic;
  std::exception_ptr failure;  ///< What cut it short. The traffic so far is worth keeping.
};

/// Runs the client against the target, which has been built, through a proxy. Throws Error if the target
/// does not start.
Listened listen(Engine& engine, const Server& target, const Settings& settings, const ListenOptions& options);

}  // namespace wireprobe::recorder
