#pragma once

#include <optional>
#include <string>
#include <vector>

#include "probe/model/probe.hpp"

/// `http`, `websocket` and `frame` are only ways to write parts. These functions go both ways.
namespace wireprobe {

/// As the value of Host, Cookie or Content-Length: the header that would be added anyway, in this place.
inline constexpr std::string_view computed_header = "auto";

struct Header {
  std::string name;
  std::optional<Bytes> value;  ///< With none, the header is left out, even one that would be added.

  bool operator==(const Header&) const = default;
};

struct HttpStep {
  enum class Form { plain, json, websocket };
  Form form = Form::plain;
  Bytes request;  ///< "POST /login", which may end in a version.
  std::vector<Header> headers;
  std::optional<std::vector<Part>> body;
};

/// What HttpStep::request and Header::name may be.
bool is_request_line(std::string_view text);
bool is_header_name(std::string_view text);
/// Whether some request gets this header without naming it.
bool is_added_header(std::string_view name);

std::vector<Part> parts_of(const HttpStep& step);
/// The shortest step that has exactly these parts, if there is one.
std::optional<HttpStep> as_http_step(const std::vector<Part>& parts);

/// One masked WebSocket text frame. Its key is zero, so that the text can be read, and its secrets hidden.
std::vector<Part> frame_of(std::vector<Part> text);
/// The text, if the parts are such a frame.
std::optional<std::vector<Part>> as_frame(const std::vector<Part>& parts);

}  // namespace wireprobe
