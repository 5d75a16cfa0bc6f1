#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>

#include "probe/model/server.hpp"

namespace wireprobe {

/// Notices a server that writes outside $DIR, since two copies of it that run at once would share that file.
/// It looks in the servers' folders, and at the files that their commands and variables name.
class SharedFiles {
 public:
  explicit SharedFiles(std::span<const Server> servers) : servers_(servers), before_(look()) {}

  /// A file that has been written since the constructor ran.
  std::optional<std::string> written() const;

 private:
  using Times = std::map<std::filesystem::path, std::filesystem::file_time_type>;
  Times look() const;

  std::span<const Server> servers_;
  Times before_;
};

}  // namespace wireprobe
