#include "probe/protocol/http/edits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "probe/protocol/reader.hpp"

namespace wireprobe {
namespace {

using enum Rank;

constexpr std::array methods = std::to_array<Insertion>({
    {"get", ordinary, "GET"},
    {"head", telling, "HEAD"},
    {"post", telling, "POST"},
    {"put", rare, "PUT"},
    {"options", ordinary, "OPTIONS"},
    {"trace", rare, "TRACE"},
});

/// A proxy may try to reach a host that is named here, so the name is one that never resolves.
constexpr std::array targets = std::to_array<Insertion>({
    {"asterisk", ordinary, "*"},
    {"absolute", telling, "http://a.invalid/"},
    {"relative", ordinary, "x"},
    {"double-slash", ordinary, "//"},
    {"dot-segments", ordinary, "/x/./../"},
    {"above-root", ordinary, "/../"},
    {"escaped-slash", ordinary, "/%2f"},
    {"escaped-nul", ordinary, "/%00"},
    {"bad-escape", ordinary, "/%zz"},
    {"fragment", ordinary, "/#x"},
    {"query", ordinary, "/?x=1&x=2"},
    {"backslash", rare, "/\\"},
});

constexpr std::array versions = std::to_array<Insertion>({
    {"1.0", telling, "HTTP/1.0"},
    {"1.1", ordinary, "HTTP/1.1"},
    {"1.2", ordinary, "HTTP/1.2"},
    {"2.0", ordinary, "HTTP/2.0"},
    {"0.9", rare, "HTTP/0.9"},
    {"9.9", telling, "HTTP/9.9"},
    {"padded", ordinary, "HTTP/01.1"},
    {"no-minor", rare, "HTTP/1"},
    {"long-minor", rare, "HTTP/1.10"},
    {"lower-case", ordinary, "http/1.1"},
});

constexpr std::array headers = std::to_array<Insertion>({
    {"connection-close", telling, "Connection: close"},
    {"connection-list", ordinary, "Connection: keep-alive, Close"},
    {"expect-continue", telling, "Expect: 100-continue"},
    {"unknown-expectation", ordinary, "Expect: x"},
    {"upgrade", ordinary, "Connection: Upgrade\r\nUpgrade: x"},
    {"range", ordinary, "Range: bytes=0-0"},
    {"reversed-range", rare, "Range: bytes=2-1"},
    {"if-none-match", ordinary, "If-None-Match: *"},
    {"if-match", rare, "If-Match: \"x\""},
    {"zero-length", ordinary, "Content-Length: 0"},
    {"unknown-coding", ordinary, "Transfer-Encoding: x"},
    {"identity-coding", rare, "Transfer-Encoding: identity"},
    {"header-without-colon", telling, "x"},
    {"header-without-name", ordinary, ": x"},
    {"header-without-value", ordinary, "X:"},
    {"space-in-header-name", ordinary, "X y: z"},
    {"underscore-in-header-name", rare, "X_y: z"},
    {"non-ascii-header-name", ordinary, "X\xc3\xa9: z"},
    {"control-byte-in-header", ordinary, "X: \x01"},
    {"bare-cr-in-header", ordinary, "X: y\rz"},
});

/// Each is the end of the head, then the body.
constexpr std::array bodies = std::to_array<Insertion>({
    {"body", telling, "Content-Length: 1\r\n\r\nx"},
    {"body-without-length", ordinary, "\r\nx"},
    {"length-twice", telling, "Content-Length: 1\r\nContent-Length: 1\r\n\r\nx"},
    {"lengths-differ", ordinary, "Content-Length: 1\r\nContent-Length: 0\r\n\r\nx"},
    {"length-list", ordinary, "Content-Length: 1, 1\r\n\r\nx"},
    {"signed-length", ordinary, "Content-Length: +1\r\n\r\nx"},
    {"negative-length", ordinary, "Content-Length: -1\r\n\r\n"},
    {"chunked", telling, "Transfer-Encoding: chunked\r\n\r\n1\r\nx\r\n0\r\n\r\n"},
    {"chunked-and-length", telling, "Content-Length: 5\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n"},
    {"chunked-in-capitals", ordinary, "Transfer-Encoding: CHUNKED\r\n\r\n0\r\n\r\n"},
    {"chunked-twice", rare, "Transfer-Encoding: chunked, chunked\r\n\r\n0\r\n\r\n"},
    {"chunk-extension", ordinary, "Transfer-Encoding: chunked\r\n\r\n1;a=b\r\nx\r\n0\r\n\r\n"},
    {"chunk-trailer", ordinary, "Transfer-Encoding: chunked\r\n\r\n0\r\nX: y\r\n\r\n"},
    {"chunk-bare-lf", ordinary, "Transfer-Encoding: chunked\r\n\r\n1\nx\n0\n\n"},
    {"chunk-size-prefixed", ordinary, "Transfer-Encoding: chunked\r\n\r\n0x1\r\nx\r\n0\r\n\r\n"},
    {"chunk-too-long", ordinary, "Transfer-Encoding: chunked\r\n\r\n1\r\nxy\r\n0\r\n\r\n"},
});

void vary_request_line(const EditSite& site, Span line) {
  const std::string_view text = line.of(site.bytes());
  if (text.find(' ') == text.rfind(' ')) return;
  const Span method{line.begin, line.begin + text.find(' ')};
  const Span version{line.begin + text.rfind(' ') + 1, line.end};
  const Span target{method.end + 1, version.begin - 1};
  site.at("method").replace_with_each(methods, method);
  site.at("method").replace("then-tab", ordinary, {method.end, target.begin}, "\t");
  site.at("method").insert("then-two-spaces", ordinary, method.end, " ");
  site.at("target").replace_with_each(targets, target);
  site.at("target").replace("unknown-path", ordinary, target, fmt::format("/{}", unknown_word));
  const char joint = target.of(site.bytes()).find('?') == Bytes::npos ? '?' : '&';
  site.at("query").insert("unknown-key", telling, target.end, fmt::format("{}{}=1", joint, unknown_word));
  site.at("version").replace_with_each(versions, version);
  site.at("version").replace("missing", telling, {target.end, version.end}, "");
  site.at("version").insert("then-word", rare, version.end, " x");
}

void vary_header(const EditSite& site, Span line) {
  const std::size_t colon = line.of(site.bytes()).find(':');
  if (colon == Bytes::npos) return;
  const Span name{line.begin, line.begin + colon};
  const std::size_t value = trimmed(site.bytes(), {name.end + 1, line.end}).begin;
  const EditSite header = site.at(name.of(site.bytes())).as(anywhere);
  header.insert("space-before-colon", telling, name.end, " ");
  header.insert("space-before-name", ordinary, name.begin, " ");
  header.replace("tab-after-colon", ordinary, {name.end + 1, value}, "\t");
  header.insert("folded", telling, value, "\r\n ");
}

}  // namespace

void add_http_edits(const EditSite& site) {
  if (site.message->protocol != "http") return;
  const Span extent = site.message->root.extent;
  const std::string_view bytes = site.bytes().substr(0, extent.end);
  WireLine line = line_at(bytes, std::min(bytes.find_first_not_of("\r\n", extent.begin), extent.end));
  vary_request_line(site, line.text);
  constexpr std::size_t most_headers = 16;
  for (std::size_t count = 0; (line = line_at(bytes, line.end.end)).text.size() > 0; ++count) {
    if (count < most_headers) vary_header(site, line.text);
  }
  for (const Insertion& header : headers) {
    site.insert(header.name, header.rank, line.text.begin, Bytes(header.text) + "\r\n");
  }
  site.insert("many-headers", ordinary, line.text.begin, "X: y\r\n").repeat = 130;
  const bool has_no_body = line.is_complete(bytes) && line.end.end == extent.end;
  if (has_no_body) EditSite{site.edits, nullptr, site.source}.replace_with_each(bodies, line.end);
}

}  // namespace wireprobe
