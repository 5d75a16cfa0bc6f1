#include <algorithm>
#include <array>

#include "probe/protocol/dissector.hpp"
#include "probe/protocol/http/http.hpp"
#include "probe/protocol/json/json.hpp"
#include "probe/protocol/resp/resp.hpp"
#include "probe/protocol/text/text.hpp"
#include "probe/protocol/websocket/websocket.hpp"
#include "probe/protocol/wireshark/wireshark.hpp"

namespace wireprobe {
namespace {

/// It has no dissector, so all of its bytes are opaque.
const Registration binary_protocol{.name = "binary", .title = "bytes"};

constexpr std::array registered{&http_protocol, &websocket_protocol, &json_protocol,
                                &resp_protocol, &text_protocol,      &binary_protocol};

}  // namespace

std::span<const Registration* const> own_protocols() { return registered; }

const Registration& protocol_named(std::string_view name) {
  const auto found = std::ranges::find(registered, name, &Registration::name);
  return found != registered.end() ? **found : wireshark_protocol;
}

void check_protocol(std::string_view name) {
  if (name.empty()) return;
  if (const auto check = protocol_named(name).check) check(name);
}

}  // namespace wireprobe
