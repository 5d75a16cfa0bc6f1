#pragma once

#include "probe/protocol/conversation.hpp"

namespace wireprobe {

/// To be deleted: use conversation.hpp.
struct Hints {
  std::optional<Protocol> protocol;
  bool http_request = false;
  bool head_request = false;
  bool resp_request = false;
  bool http_preset = false;
  bool error_pages_preset = false;
};

Reply tokenise(const Entry& entry, const Widths& widths, const Hints& hints, std::vector<Span> ignored = {});

}  // namespace wireprobe
