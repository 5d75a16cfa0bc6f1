#include "probe/protocol/http/request.hpp"

#include <algorithm>

#include "probe/model/ascii.hpp"
#include "probe/model/text.hpp"
#include "probe/protocol/http/body.hpp"
#include "probe/protocol/http/header_values.hpp"
#include "probe/protocol/http/headers.hpp"
#include "probe/protocol/http/url.hpp"
#include "probe/protocol/values.hpp"

namespace wireprobe {
namespace {

using Form = Node::Form;

constexpr std::size_t method_index = 0;
constexpr std::size_t version_index = 2;
constexpr std::size_t longest_summary = 80;

std::string_view part_of(const Message* request, std::size_t index) {
  return request != nullptr && request->root.type == "HTTP request" ? request->root.children[index].raw()
                                                                    : "";
}

bool read_request_line(const Reader& reader, const WireLine& line, Message& request) {
  const std::string_view text = line.text.of(reader.bytes);
  if (text.empty() || !is_letter(text[0]) || !line.is_complete(reader.bytes)) return false;
  const std::size_t before_version = text.rfind(" HTTP/");
  if (before_version == Bytes::npos) return false;
  const std::size_t from = line.text.begin;
  const Span method{from, from + text.find_first_of(" \t")};
  const Span target = trimmed(reader.bytes, {method.end, from + before_version});
  const Span version{from + before_version + 1, line.text.end};
  Node& root = request.root;
  root.gaps = {{{method.end, target.begin}}, {{target.end, version.begin}}, {line.end, Gap::Role::line_end}};
  root.children.emplace_back(reader.node(Form::text, method, "method")).role = Node::Role::command;
  Node url = reader.node(Form::text, target, "target");
  url.naming = Node::Naming::none;
  open_url(reader, url);
  for (Node& part : url.children) part.naming = Node::Naming::step;
  root.children.push_back(std::move(url));
  root.children.push_back(reader.node(Form::text, version, "version"));
  const std::string_view whole = target.of(reader.bytes);
  request.summary = Bytes(method.of(reader.bytes).substr(0, longest_summary))
                        .append(" ")
                        .append(whole.substr(0, std::min(whole.find('?'), longest_summary)));
  return true;
}

bool is_routine(const Node& header) {
  const std::string_view key = header.key;
  if (key == "header content-length") return header.form == Form::length;
  if (key == "header connection") return to_lower(header.raw()) == "keep-alive";
  return is_one_of(key, {"header host", "header user-agent", "header accept", "header accept-language",
                         "header accept-encoding", "header content-type"}) ||
         key.starts_with("header sec-");
}

/// All calls of JSON-RPC over HTTP go to one path, so their method tells them apart: "POST /mcp tools/call".
void note_call(Message& request) {
  const auto body = std::ranges::find(request.root.children, "body", &Node::key);
  if (body->type != "JSON") return;
  const auto& members = body->children[0].children;
  const auto method = std::ranges::find(members, ".method", &Node::key);
  if (method == members.end() || std::ranges::count(members, ".jsonrpc", &Node::key) == 0) return;
  request.summary += " " + decoded(*method).substr(0, longest_summary);
}

/// A header that is odd in any way may well be the point of the request.
void note_boilerplate(const Node& headers, Message& request) {
  constexpr std::size_t most_headers = 40;
  constexpr std::size_t longest_value = 200;
  if (headers.children.size() > most_headers) return;
  for (const Node& header : headers.children) {
    if (!is_routine(header) || std::ranges::count(headers.children, header.key, &Node::key) > 1) continue;
    const std::string_view value = header.raw();
    const bool is_plain = !value.empty() && value.size() <= longest_value &&
                          std::ranges::all_of(value, [](char byte) { return byte >= ' ' && byte <= '~'; });
    const bool is_usual = header.source->raw({header.name.end, header.span.begin}) == ": " &&
                          header.source->raw({header.span.end, header.extent.end}) == "\r\n";
    if (is_plain && is_usual) request.boilerplate.push_back(header.extent);
  }
}

}  // namespace

std::optional<Message> read_http_request(const Reader& reader, std::size_t from) {
  const WireLine line = line_at(reader.bytes, from);
  Message request{.root = reader.node(Form::parts, {from, from})};
  request.root.type = "HTTP request";
  if (!read_request_line(reader, line, request)) return std::nullopt;
  Node headers = *read_headers(reader, line.end.end, "header ", true);
  const std::size_t begin = headers.extent.end;
  BodyFraming framing =
      are_whole(headers) ? frame_body(reader, headers, begin, request) : BodyFraming::none(begin);
  // Unlike a response, a request with no length has no body.
  if (framing.state == BodyFraming::State::until_close) framing = BodyFraming::none(begin);
  const bool opens_http2 = method_of(&request) == "PRI";
  // A client that asks before it sends its body may leave it at the interim answer.
  const bool only_asks =
      framing.state != BodyFraming::State::whole && find_header(headers, "expect") != nullptr;
  request.owes_reply = are_whole(headers) && !opens_http2 && !only_asks;
  if (header_text(headers, "upgrade") == "websocket") request.switches_to = "websocket";
  note_boilerplate(headers, request);
  const BodyFormat format = format_of(headers);
  open_header_values(reader, headers);
  number_duplicates(headers.children);
  request.root.children.push_back(std::move(headers));
  add_body(reader, std::move(framing), format, request);
  note_call(request);
  return request;
}

std::string_view method_of(const Message* request) { return part_of(request, method_index); }
std::string_view version_of(const Message* request) { return part_of(request, version_index); }

}  // namespace wireprobe
