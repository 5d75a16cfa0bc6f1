#include "probe/flows/record/http_steps.hpp"

#include <algorithm>

#include "probe/model/ascii.hpp"
#include "probe/model/regex.hpp"
#include "probe/model/text.hpp"
#include "probe/script/http_step.hpp"

namespace wireprobe::recorder {
namespace {

constexpr std::size_t longest_head = 8192;

/// Whether an `http` step would write the head in just this way: with CRLF, and one space after each colon.
bool is_plainly_written(const Message& request, const Node& headers) {
  const Source& wire = *request.root.source;
  const std::string_view line = wire.raw({request.root.extent.begin, headers.extent.begin});
  Bytes head{line};
  for (const Node& header : headers.children) {
    const std::string_view name = wire.raw(header.name);
    if (!is_header_name(name) || (header.raw() == computed_header && is_added_header(name))) return false;
    head.append(name).append(": ").append(header.raw()).append("\r\n");
  }
  return line.ends_with("\r\n") && is_request_line(line.substr(0, line.size() - 2)) &&
         head + "\r\n" == wire.raw({request.root.extent.begin, headers.extent.end});
}

}  // namespace

bool starts_http_request(std::string_view bytes) {
  static const Regex line{R"(^[A-Z-]+ \S+ HTTP/1\.[01]\r?\n)"};
  return line.search(bytes.substr(0, longest_head)).has_value();
}

bool is_only_http(std::string_view requests) {
  static const Regex lasting{R"((?i)^CONNECT |\nupgrade:|\naccept: text/event-stream\r)"};
  return starts_http_request(requests) && !lasting.search(requests);
}

bool announces_close(std::string_view bytes) {
  static const Regex close{R"(^(?:HTTP/1\.0 |(?:[^\r\n]+\r\n)+(?i:connection: *close\r)))"};
  return close.search(bytes.substr(0, longest_head)).has_value();
}

bool only_reads(const Message& request) {
  const std::string_view summary = request.summary;
  return is_one_of(summary.substr(0, summary.find(' ')), {"GET", "HEAD", "OPTIONS"});
}

std::optional<std::vector<Part>> http_parts(const Message& request, const Stencil& stencil,
                                            const Filler& fill, const CookieJar& jar,
                                            const Traffic& traffic) {
  const std::vector<Node>& nodes = request.root.children;
  const auto headers = std::ranges::find(nodes, Node::Form::members, &Node::form);
  if (request.root.type != "HTTP request" || headers == nodes.end() || !is_plainly_written(request, *headers))
    return std::nullopt;
  bool is_text = true;
  const auto text = [&](Span span) {
    const std::vector<Part> parts = stencil.parts(span, fill);
    is_text = is_text && parts.size() <= 1 && (parts.empty() || parts[0].form == Part::Form::send);
    return parts.empty() ? Bytes{} : parts[0].bytes;
  };

  const Span body{headers->extent.end, request.root.extent.end};
  const Bytes cookies = jar.header_for(nodes[1].raw());
  HttpStep step{.request = text({request.root.extent.begin, headers->extent.begin - 2})};
  for (const Node& header : headers->children) {
    const bool is_computed =
        (header.key == "header content-length" && header.raw() == std::to_string(body.size())) ||
        (header.key == "header cookie" && header.raw() == cookies && !cookies.empty()) ||
        (header.key == "header host" && (traffic.is_imported || header.raw() == "127.0.0.1:" + traffic.port));
    step.headers.push_back(
        {Bytes{header.source->raw(header.name)}, is_computed ? Bytes{computed_header} : text(header.span)});
  }
  for (const std::string name : {"Host", "Content-Length", "Cookie"}) {
    const bool was_sent = std::ranges::count(headers->children, "header " + to_lower(name), &Node::key) > 0;
    if (!was_sent && (name != "Cookie" || !cookies.empty())) step.headers.push_back({.name = name});
  }
  if (body.size() > 0) step.body = stencil.parts(body, fill);
  if (step.body) prefer_hex(*step.body);
  return is_text ? std::optional{parts_of(step)} : std::nullopt;
}

}  // namespace wireprobe::recorder
