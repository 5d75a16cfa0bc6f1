#include "probe/protocol/http/response.hpp"

#include <algorithm>

#include "probe/model/ascii.hpp"
#include "probe/model/text.hpp"
#include "probe/protocol/http/header_values.hpp"
#include "probe/protocol/http/headers.hpp"
#include "probe/protocol/http/presets.hpp"
#include "probe/protocol/http/request.hpp"

namespace wireprobe {
namespace {

using Form = Node::Form;
using Cause = Node::Cause;

/// Returns the status, or 0 if this is no status line.
std::size_t read_status_line(const Reader& reader, const WireLine& line, Message& message) {
  const std::string_view bytes = reader.bytes;
  const std::size_t blank = line.text.of(bytes).find(' ');
  if (blank == Bytes::npos || !line.is_complete(bytes)) return 0;
  const Span version{line.text.begin, line.text.begin + blank};
  const Span rest = trimmed(bytes, {version.end, line.text.end});
  const Span code{rest.begin, std::min(rest.begin + 3, rest.end)};
  const std::size_t status = whole_number(code.of(bytes)).value_or(0);
  if (status < 100 || (code.end < rest.end && !is_blank(bytes[code.end]))) return 0;
  const bool is_error = status >= 400;
  const Span reason = trimmed(bytes, {code.end, rest.end});
  const auto add = [&](Span span, Bytes key, Kind kind_in_error) -> Node& {
    return message.root.children.emplace_back(
        reader.node(Form::text, span, std::move(key), is_error ? kind_in_error : Kind::value));
  };
  add(version, "version", Kind::value).follows = is_error ? Cause::page : Cause::none;
  add(code, "status", Kind::error_code).leads = true;
  Node& phrase = add(reason, "reason phrase", Kind::error_text);
  if (is_error) phrase.role = Node::Role::page;
  phrase.extent = {code.end, line.text.end};
  // Where there is no phrase, the blank after the code counts as the one before the phrase.
  const std::size_t blanks_end = reason.size() > 0 ? reason.begin : line.text.end;
  phrase.gaps = {{{code.end, blanks_end}}, {{std::max(reason.end, blanks_end), line.text.end}}};
  message.root.gaps = {{{version.end, code.begin}}, {line.end, Gap::Role::line_end}};
  message.outcome = is_error ? Outcome::failure : status < 200 ? Outcome::interim : Outcome::success;
  message.verdict = code;
  message.status = message.code = code.of(bytes);
  return status;
}

void note_causes(Node& headers, bool is_error) {
  for (Node& header : headers.children) {
    if (header.key == "header connection") header.follows = Cause::ending;
    if (header.key == "header transfer-encoding") header.follows = Cause::framing;
    if (is_error && (describes_body(header) || header.key == "header cache-control"))
      header.follows = Cause::page;
  }
}

bool has_body(std::size_t status, std::string_view method) {
  const bool opens_tunnel = method == "CONNECT" && status < 300;
  return status >= 200 && status != 204 && status != 304 && method != "HEAD" && !opens_tunnel;
}

/// A server that cannot parse a request does not know that it was a HEAD, and so rightly sends its page.
bool refuses_with_page(std::size_t status, std::string_view rest) {
  return (status == 400 || status == 414 || status == 505) && !rest.empty() && !rest.starts_with("HTTP/");
}

}  // namespace

std::optional<HttpResponse> read_http_response(const Reader& reader, std::size_t from) {
  constexpr std::size_t usual_parts = 5;
  if (!reader.bytes.substr(from).starts_with("HTTP/")) return std::nullopt;
  Message message{.root = reader.node(Form::parts, {from, from})};
  message.root.type = "HTTP";
  message.root.children.reserve(usual_parts);
  const WireLine line = line_at(reader.bytes, from);
  const std::size_t status = read_status_line(reader, line, message);
  auto headers = status != 0 ? read_headers(reader, line.end.end, "header ") : std::nullopt;
  if (!headers) return std::nullopt;

  const std::size_t begin = headers->extent.end;
  const bool is_framed = has_body(status, method_of(reader.context.awaited)) ||
                         refuses_with_page(status, reader.bytes.substr(begin));
  BodyFraming framing = is_framed ? frame_body(reader, *headers, begin, message) : BodyFraming::none(begin);
  const BodyFraming::State state = framing.state;
  const std::size_t missing = framing.missing;
  BodyFormat format = format_of(*headers);
  format.is_error = status >= 400;
  message.states_length = find_header(*headers, "content-length") != nullptr;
  if (status == 101)
    message.switches_to = header_text(*headers, "upgrade") == "websocket" ? "websocket" : "binary";
  note_causes(*headers, format.is_error);
  mark_http_preset(reader.context, message.root.children[0].raw(), *headers);
  open_header_values(reader, *headers);
  number_duplicates(headers->children);
  message.root.children.push_back(std::move(*headers));
  add_body(reader, std::move(framing), format, message);
  if (format.is_error) mark_error_page(reader, state, message);
  return HttpResponse{std::move(message), std::move(format), state, missing};
}

}  // namespace wireprobe
