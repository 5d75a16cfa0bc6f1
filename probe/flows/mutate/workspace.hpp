#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "probe/model/server.hpp"

namespace wireprobe {

/// The files that a server's `sources` match, relative to its folder and sorted. `**` crosses folders, and
/// a folder stands for all that is in it. Throws Error if a glob matches nothing.
std::vector<std::string> find_sources(const Server& server);

/// A private copy of the folder that a server runs in, which is removed with this object.
class Workspace {
 public:
  static constexpr std::uintmax_t most_bytes = std::uintmax_t{4} << 30;

  /// Throws Error if the folder cannot be copied or holds more than `most_bytes`.
  explicit Workspace(Server server);
  ~Workspace();
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;

  /// The server, set to run in the copy.
  const Server& server() const { return server_; }

  /// Replaces a file of the copy. Throws Error rather than follow a link out of it.
  void write(const std::string& file, std::string_view content);

 private:
  Server server_;
  std::string root_;
};

}  // namespace wireprobe
