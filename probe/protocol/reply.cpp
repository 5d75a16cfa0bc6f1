#include "probe/protocol/reply.hpp"

#include "probe/protocol/directions.hpp"

namespace wireprobe {

Reply tokenise(const Entry& entry, const Widths& widths, const Hints& hints, std::vector<Span> ignored) {
  Probe probe;
  if (hints.http_preset) probe.settings.ignore.push_back({.preset = Preset::http});
  if (hints.error_pages_preset) probe.settings.ignore.push_back({.preset = Preset::http_error_pages});
  const bool is_head = hints.http_request && hints.head_request && entry.bytes.ends_with("\r\n\r\n");
  const auto sent = std::make_shared<const Bytes>(is_head              ? "HEAD / HTTP/1.1\r\n\r\n"
                                                  : hints.http_request ? "GET / HTTP/1.1\r\n\r\n"
                                                  : hints.resp_request ? "*1\r\n$1\r\nX\r\n"
                                                                       : "");
  const Dialogue dialogue{entry.conn,
                          hints.protocol ? name_of(*hints.protocol) : "",
                          *sent,
                          {{0, {0, sent->size()}, &entry}},
                          &widths};
  const DissectOptions options{.ignored = [&](std::string_view bytes) {
    return bytes.data() == entry.bytes.data() ? ignored : std::vector<Span>();
  }};
  const auto requests = std::make_shared<const Dissection>(read_requests(probe, dialogue, options, sent));
  return ReplyDissector(probe, dialogue, options, requests).next();
}

}  // namespace wireprobe
