#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "probe/model/server.hpp"

namespace wireprobe {

/// A private copy of the folder that a server runs in. It lies in the engine's scratch folder, and goes with
/// that, even after SIGKILL.
class Workspace {
 public:
  static constexpr std::uintmax_t most_bytes = std::uintmax_t{4} << 30;

  /// Throws Error if the folder cannot be copied or holds more than `most_bytes`.
  Workspace(Server server, const std::string& scratch_root);

  /// The server, set to run in the copy.
  const Server& server() const { return server_; }

  /// Replaces a file of the copy. Throws Error rather than follow a link out of it.
  void write(const std::string& file, std::string_view content);

 private:
  Server server_;
  std::string root_;
};

}  // namespace wireprobe
