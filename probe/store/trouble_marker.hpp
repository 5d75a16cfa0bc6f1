#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

namespace wireprobe {

/// Stands in a server's folder while its last run has failed, so that older captures cannot pass for new.
struct TroubleMarker {
  static constexpr std::string_view file_name = "TROUBLE";

  std::vector<std::string> messages;
  std::set<std::string> outdated;  ///< The files that the failed runs should have replaced.
};

/// Throws Error.
std::optional<TroubleMarker> read_trouble_marker(const std::string& server_folder);

/// Records a run that wrote the `renewed` files and, with `messages`, failed to make the `failed` ones. The
/// marker goes once a run succeeds and no outdated file is left. Safe beside another wireprobe. Throws Error.
void update_trouble_marker(const std::string& server_folder, const std::vector<std::string>& messages,
                           const std::vector<std::string>& renewed, const std::vector<std::string>& failed);

}  // namespace wireprobe
