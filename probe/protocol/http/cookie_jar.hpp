#pragma once

#include <string_view>
#include <vector>

#include "probe/protocol/tree.hpp"

namespace wireprobe {

/// Far cheaper than dissecting, and never false for a reply that sets one.
bool may_set_cookies(std::string_view reply);

/// The cookies that one server has set during one probe, by the rules of RFC 6265 for names and paths.
/// There is one host, so Domain and Secure are not looked at. A cookie goes when the server deletes it, but
/// not by growing old: a probe may want to show what the server makes of a stale one.
class CookieJar {
 public:
  /// Takes the Set-Cookie headers of these replies.
  void store(const Reply& reply);

  /// The value of the Cookie header for a request to this path, or nothing.
  Bytes header_for(std::string_view path) const;

 private:
  struct Cookie {
    Bytes name;
    Bytes value;
    Bytes path;
  };

  void store(const Node& header, std::string_view request_path, std::string_view date);

  std::vector<Cookie> cookies_;  ///< The oldest first.
};

}  // namespace wireprobe
