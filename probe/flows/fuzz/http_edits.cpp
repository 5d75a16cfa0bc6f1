#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "probe/flows/fuzz/framing.hpp"
#include "probe/flows/fuzz/keys.hpp"
#include "probe/flows/fuzz/operators.hpp"
#include "probe/model/text.hpp"

namespace wireprobe {
namespace {

using enum Rank;

constexpr std::size_t most_headers = 16;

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

void vary_request_line(std::string_view message, const std::vector<Span>& words, std::vector<Edit>& edits) {
  const auto vary = [&](const char* place, Span word, const auto& others) {
    EditSite site{edits, place};
    for (const Insertion& other : others) site.replace(other.name, other.rank, word, other.text);
    return site;
  };
  const EditSite method = vary("method", words[0], methods);
  method.replace("lower-case", telling, words[0], to_lower(words[0].of(message)));
  method.insert("unknown", telling, words[0].end, "X");
  method.replace("then-tab", ordinary, {words[0].end, words[1].begin}, "\t");
  method.insert("then-two-spaces", ordinary, words[0].end, " ");
  vary("target", words[1], targets).vary_text("", message, words[1]);
  const EditSite version = vary("version", words[2], versions);
  version.replace("missing", telling, {words[1].end, words[2].end}, "");
  version.insert("then-space", ordinary, words[2].end, " ");
  version.insert("then-word", rare, words[2].end, " x");
}

void vary_header(std::string_view message, const KeyedMember& header, std::vector<Edit>& edits) {
  const std::string_view name = header.key.of(message);
  const EditSite site{edits, Bytes(name)};
  add_argument_edits(site, message, header.value);
  site.replace("missing", telling, header.removable, "");
  site.insert("duplicate", telling, header.removable.end, header.removable.of(message));
  site.insert("duplicate-after", ordinary, header.removable.end, fmt::format("{}: x\r\n", name));
  site.replace("name-lower-case", ordinary, header.key, to_lower(name));
  site.insert("space-before-colon", telling, header.key.end, " ");
  site.insert("space-before-name", ordinary, header.key.begin, " ");
  site.replace("tab-after-colon", ordinary, {header.key.end + 1, header.value.begin}, "\t");
  site.insert("folded", telling, header.value.begin, "\r\n ");
}

}  // namespace

bool is_http_request(std::string_view message) {
  const std::size_t begin = std::min(message.find_first_not_of("\r\n"), message.size());
  const std::size_t end = std::min(message.find_first_of("\r\n", begin), message.size());
  const std::vector<Span> words = find_words(message, {begin, end});
  return words.size() == 3 && words[2].of(message).starts_with("HTTP/");
}

void add_http_edits(std::string_view message, std::vector<Edit>& edits) {
  const std::vector<Line> lines = find_lines(message);
  const auto is_empty = [](const Line& line) { return line.text.size() == 0; };
  const auto first = std::find_if_not(lines.begin(), lines.end(), is_empty);
  const std::vector<Span> words = find_words(message, first->text);
  if (words.size() >= 3) vary_request_line(message, words, edits);

  const auto blank = std::find_if(first, lines.end(), is_empty);
  const std::size_t head_end = blank == lines.end() ? message.size() : blank->text.begin;
  std::size_t count = 0;
  for (const KeyedMember& field : find_pairs(message)) {
    const bool is_header = field.key.begin >= first->end.end && field.key.begin < head_end;
    if (is_header && ++count <= most_headers) vary_header(message, field, edits);
  }
  const EditSite site{edits, ""};
  for (const Insertion& header : headers) {
    site.insert(header.name, header.rank, head_end, Bytes(header.text) + "\r\n");
  }
  site.insert("many-headers", ordinary, head_end, "X: y\r\n").repeat = 130;
  if (blank == lines.end()) return;
  if (blank->end.end == message.size()) {
    for (const Insertion& body : bodies) site.replace(body.name, body.rank, blank->whole(), body.text);
  }
  for (const LengthFrame& frame : find_frames(message)) {
    if (frame.content.begin == blank->end.end) site.vary_text("body-", message, frame.content);
  }
}

}  // namespace wireprobe
