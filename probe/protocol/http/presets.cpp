#include "probe/protocol/http/presets.hpp"

#include "probe/model/ascii.hpp"
#include "probe/model/text.hpp"
#include "probe/protocol/http/request.hpp"

namespace wireprobe {
namespace {

using State = BodyFraming::State;

std::string_view name_of_header(const Node& header) {
  return std::string_view(header.key).substr(header.key.find(' ') + 1);
}

/// Empty if the framing is sound.
std::string_view framing_fault(const Reader& reader, State state, const Message& response) {
  switch (state) {
    case State::whole: return {};
    case State::too_short: return "shorter than its Content-Length";
    case State::more_chunks:
    case State::broken_chunks: return "broken chunks";
    case State::until_close: break;
  }
  if (response.states_length) return "Content-Length is no number";
  if (response.coded_body->bytes().find("HTTP/1.") != Bytes::npos && reader.context.awaited != nullptr &&
      reader.context.awaited != &reader.context.requests.back()) {
    return "no length before the next response";
  }
  return reader.context.entry().end == Ending::open ? "no length, and the connection stays open" : "";
}

}  // namespace

bool describes_body(const Node& header) {
  return is_one_of(name_of_header(header),
                   {"content-type", "content-length", "content-encoding", "content-language",
                    "transfer-encoding", "x-content-type-options", "etag", "last-modified"});
}

void mark_http_preset(const ReadContext& context, std::string_view version, Node& headers) {
  if (!context.preset(Preset::http)) return;
  // In HTTP/1.0 a connection stays open only if this is said.
  const bool stays_open_anyway = version != "HTTP/1.0" && version_of(context.awaited) != "HTTP/1.0";
  for (Node& header : headers.children) {
    const std::string_view name = name_of_header(header);
    if (is_one_of(name, {"date", "server", "etag", "last-modified", "accept-ranges", "keep-alive"})) {
      header.hidden_by = Preset::http;
    } else if (name == "connection" && stays_open_anyway && to_lower(header.raw()) == "keep-alive") {
      header.hidden_by = Preset::http;
      header.key += " (keep-alive)";
    }
  }
}

void mark_error_page(const Reader& reader, State state, Message& response) {
  const auto preset = reader.context.preset(Preset::http_error_pages);
  if (!preset) return;
  const std::string_view fault = framing_fault(reader, state, response);
  const bool hides_page = fault.empty() || state == State::too_short;
  Span count;
  for (Node& part : response.root.children) {
    if (part.key == "body") count = part.count;
    const bool is_page = is_one_of(part.key, {"body", "compressed body", "chunk sizes"});
    if (part.key == "reason phrase" || (is_page && hides_page)) part.hidden_by = preset;
    if (!part.key.empty()) continue;
    for (Node& header : part.children) {
      if (!header.hidden_by && describes_body(header)) header.hidden_by = preset;
    }
  }
  if (fault.empty()) return;
  const std::size_t end = response.root.extent.end;
  const bool has_count = state == State::too_short;
  Node framing = reader.node(Node::Form::text, has_count ? count : Span{end, end}, "framing");
  framing.meaning = meaning_of(Bytes(fault));
  response.root.children.push_back(std::move(framing));
}

}  // namespace wireprobe
