#include "probe/script/http_step.hpp"

#include <algorithm>

#include "probe/model/regex.hpp"
#include "probe/model/text.hpp"

namespace wireprobe {
namespace {

constexpr std::size_t npos = std::string_view::npos;
constexpr std::string_view line_end = "\r\n";
constexpr std::string_view usual_version = " HTTP/1.1";

bool has_header(const std::vector<Header>& headers, std::string_view name) {
  return std::ranges::any_of(headers,
                             [&](const Header& header) { return to_lower(header.name) == to_lower(name); });
}

std::vector<Header> all_headers(const HttpStep& step) {
  std::vector<Header> headers;
  const auto add = [&](std::string_view name, std::string_view value) {
    if (!has_header(step.headers, name)) headers.push_back({std::string{name}, Bytes{value}});
  };
  add("Host", computed_header);
  const auto of_body = std::ranges::find_if(
      step.headers, [](const Header& header) { return to_lower(header.name).starts_with("content-"); });
  headers.insert(headers.end(), step.headers.begin(), of_body);
  add("Cookie", computed_header);
  headers.insert(headers.end(), of_body, step.headers.end());
  if (step.form == HttpStep::Form::json) add("Content-Type", "application/json");
  if (step.form == HttpStep::Form::websocket) {
    add("Upgrade", "websocket");
    add("Connection", "Upgrade");
    add("Sec-WebSocket-Key", to_base64("a wireprobe key."));
    add("Sec-WebSocket-Version", "13");
  }
  const bool needs_length = step.body || step.request.starts_with("POST ") ||
                            step.request.starts_with("PUT ") || step.request.starts_with("PATCH ");
  if (needs_length && !has_header(step.headers, "Transfer-Encoding")) add("Content-Length", computed_header);
  return headers;
}

void add_text(std::vector<Part>& parts, std::string_view text) {
  if (parts.empty() || parts.back().form != Part::Form::send) parts.emplace_back();
  parts.back().bytes += text;
}

/// "/a/b" of "GET /a/b?c HTTP/1.0".
Bytes path_of(std::string_view request) {
  const std::string_view target = request.substr(request.find(' ') + 1);
  return Bytes{target.substr(0, target.find_first_of(" ?"))};
}

/// Appends the parts up to the empty line as text, with `auto` for what is computed, and takes the body.
bool read_head(const std::vector<Part>& parts, Bytes& head, HttpStep& step) {
  for (auto part = parts.begin(); part != parts.end(); ++part) {
    if (head.ends_with("\r\n\r\n")) {
      step.body.emplace(part, parts.end());
      break;
    }
    switch (part->form) {
      case Part::Form::send: head += part->bytes; break;
      case Part::Form::host: head += computed_header; break;
      case Part::Form::cookies: head.append("Cookie: ").append(computed_header).append(line_end); break;
      case Part::Form::length:
        head += computed_header;
        if (!part->of.empty()) step.body = part->of;
        return read_head(part->between, head, step);
      case Part::Form::line:
      case Part::Form::hex:
      case Part::Form::file:
      case Part::Form::command: return false;
    }
  }
  return head.ends_with("\r\n\r\n");
}

/// A step that names every header, for parts that look like those of one.
std::optional<HttpStep> spell_out(const std::vector<Part>& parts) {
  HttpStep step;
  Bytes text;
  if (!read_head(parts, text, step)) return std::nullopt;
  std::string_view head = text;
  const auto take_line = [&] {
    const std::string_view line = head.substr(0, head.find(line_end));
    head.remove_prefix(std::min(head.size(), line.size() + line_end.size()));
    return line;
  };
  step.request = take_line();
  if (step.request.ends_with(usual_version)) step.request.resize(step.request.size() - usual_version.size());
  if (!is_request_line(step.request)) return std::nullopt;
  for (std::string_view line = take_line(); !line.empty(); line = take_line()) {
    const std::size_t colon = line.find(": ");
    if (colon == npos || !is_header_name(line.substr(0, colon))) return std::nullopt;
    Header header{std::string{line.substr(0, colon)}, Bytes{line.substr(colon + 2)}};
    // A mapping holds a name once, so only neighbours can share one.
    const bool is_new = std::ranges::count(step.headers, header.name, &Header::name) == 0;
    if (!is_new && step.headers.back().name != header.name) return std::nullopt;
    step.headers.push_back(std::move(header));
  }
  for (const char* name : {"Host", "Cookie", "Content-Length"}) {
    if (!has_header(step.headers, name)) step.headers.push_back({.name = name});
  }
  return step;
}

/// Drops each header that the step would have without being told.
HttpStep shortened(HttpStep step, const std::vector<Part>& parts) {
  for (std::size_t index = step.headers.size(); index-- > 0;) {
    if (!is_added_header(step.headers[index].name)) continue;
    HttpStep shorter = step;
    shorter.headers.erase(shorter.headers.begin() + static_cast<std::ptrdiff_t>(index));
    if (parts_of(shorter) == parts) step = std::move(shorter);
  }
  return step;
}

}  // namespace

bool is_request_line(std::string_view text) {
  static const Regex line{R"(^[^\x00-\x20]+ [^\x00-\x20]+( HTTP/[^\x00-\x20]+)?$)"};
  return line.search(text).has_value();
}

bool is_header_name(std::string_view text) {
  static const Regex name{R"(^[^\x00-\x20:]+$)"};
  return name.search(text).has_value();
}

bool is_added_header(std::string_view name) {
  return has_header(all_headers({.form = HttpStep::Form::json, .request = "POST /"}), name) ||
         has_header(all_headers({.form = HttpStep::Form::websocket}), name);
}

std::vector<Part> parts_of(const HttpStep& step) {
  std::vector<Part> parts;
  std::vector<Part>* head = &parts;  // After a computed length, the head goes on in its `between`.
  add_text(parts, step.request);
  if (std::ranges::count(step.request, ' ') < 2) add_text(parts, usual_version);
  add_text(parts, line_end);
  for (const auto& [name, value] : all_headers(step)) {
    if (!value) continue;
    const std::string computed = value == computed_header ? to_lower(name) : "";
    if (computed == "cookie") {
      head->push_back({.form = Part::Form::cookies, .bytes = path_of(step.request)});
      continue;
    }
    add_text(*head, name + ": ");
    if (computed == "host") {
      head->push_back({.form = Part::Form::host, .bytes = "127.0.0.1:${PORT}"});
    } else if (computed == "content-length" && head == &parts) {
      head =
          &parts.emplace_back(Part{.form = Part::Form::length, .spelling = LengthSpelling::decimal}).between;
    } else {
      add_text(*head, *value);
    }
    add_text(*head, line_end);
  }
  add_text(*head, line_end);
  std::vector<Part>& body = head == &parts ? parts : parts.back().of;
  if (step.body) body.insert(body.end(), step.body->begin(), step.body->end());
  return parts;
}

std::optional<HttpStep> as_http_step(const std::vector<Part>& parts) {
  // One `send` that happens to be a request stays as it was typed.
  if (parts.size() < 2) return std::nullopt;
  std::optional<HttpStep> step = spell_out(parts);
  if (!step || parts_of(*step) != parts) return std::nullopt;
  const auto value_of = [&](std::string_view name) {
    const auto found =
        std::ranges::find(step->headers, name, [](const Header& each) { return to_lower(each.name); });
    return found == step->headers.end() ? "" : to_lower(found->value.value_or(""));
  };
  HttpStep special = *step;
  if (step->body && value_of("content-type").starts_with("application/json")) {
    special.form = HttpStep::Form::json;
  } else if (!step->body && step->request.starts_with("GET /") && value_of("upgrade") == "websocket") {
    special.form = HttpStep::Form::websocket;
  }
  return shortened(parts_of(special) == parts ? special : *step, parts);
}

std::vector<Part> frame_of(std::vector<Part> text) {
  return {{.form = Part::Form::hex, .bytes = "\x81"},
          {.form = Part::Form::length,
           .spelling = LengthSpelling::websocket,
           .between = {{.form = Part::Form::hex, .bytes = Bytes(4, '\0')}},
           .of = std::move(text)}};
}

std::optional<std::vector<Part>> as_frame(const std::vector<Part>& parts) {
  if (parts.size() != 2 || frame_of(parts[1].of) != parts) return std::nullopt;
  return parts[1].of;
}

}  // namespace wireprobe
