// Edits of a payload as a whole. None of them keeps a length right.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "probe/flows/fuzz/operators/operators.hpp"
#include "probe/model/text.hpp"
#include "probe/protocol/reader.hpp"

namespace wireprobe {
namespace {

using enum Rank;
using namespace std::string_view_literals;

/// A longer payload is not copied into an edit.
constexpr std::size_t largest_copy = 4096;

/// Each is sent as a line, in place of the message. No word here stops a server or deletes its data.
constexpr std::array odd_lines = std::to_array<Insertion>({
    {"empty-line", telling, ""},
    {"blank-line", telling, " \t"},
    {"bad-utf8-line", telling, "\xff\xfe\xfa"},
    {"nul-line", ordinary, "\0"sv},
    {"bom-line", rare, "\xef\xbb\xbf"},
    {"unknown-word", telling, "x"},
    {"comment-line", ordinary, "# x"},
    {"telnet-option", rare, "\xff\xfb\x01"},
    {"end-of-file-byte", rare, "\x04"},
    {"lone-dot", rare, "."},
    {"quit", telling, "quit"},
    {"quit-in-capitals", ordinary, "QUIT"},
    {"quit-and-blank", rare, "quit "},
    {"exit", ordinary, "exit"},
    {"bye", rare, "bye"},
    {"close", rare, "close"},
    {"logout", rare, "LOGOUT"},
    {"help", ordinary, "help"},
    {"ping", ordinary, "PING"},
    {"noop", rare, "NOOP"},
    {"reset", rare, "RESET"},
    {"rset", rare, "RSET"},
});

constexpr std::array prefixes = std::to_array<Insertion>({
    {"bom", telling, "\xef\xbb\xbf"},
    {"indented", telling, " "},
    {"tab-first", rare, "\t"},
    {"nul-first", ordinary, "\0"sv},
    {"line-feed-first", ordinary, "\n"},
    {"form-feed-first", rare, "\f"},
    {"no-break-space-first", rare, "\xc2\xa0"},
});

constexpr std::array suffixes = std::to_array<Insertion>({
    {"blanks-last", telling, " \t"},
    {"nul-last", ordinary, "\0"sv},
    {"carriage-return-last", ordinary, "\r"},
    {"vertical-tab-last", rare, "\v"},
    {"bad-utf8-last", ordinary, "\xff"},
});

constexpr std::array line_ends = std::to_array<Insertion>({
    {"bare-lf", telling, "\n"},
    {"bare-cr", ordinary, "\r"},
    {"crlf", telling, "\r\n"},
    {"lf-cr", rare, "\n\r"},
});

void vary_lines(const EditSite& site) {
  const std::string_view bytes = site.bytes();
  const std::string_view eol = site.edits.eol;
  for (const Insertion& odd : odd_lines)
    site.replace(odd.name, odd.rank, site.source->all(), Bytes(odd.text).append(eol));
  std::vector<WireLine> lines{line_at(bytes, 0)};
  while (lines.back().end.end < bytes.size()) lines.push_back(line_at(bytes, lines.back().end.end));
  const WireLine& last = lines.back();
  site.insert_each(prefixes, 0);
  site.insert_each(suffixes, last.text.end);
  site.insert("empty-line-first", telling, 0, eol);
  site.insert("empty-line-last", ordinary, bytes.size(), eol);
  site.insert("bad-line-first", telling, 0, Bytes("x").append(eol));
  if (eol.size() > 1) site.insert("cut-empty-line-first", telling, 0, eol).cut = 1;
  site.lengthen("line-length", last.text, ' ');
  site.replace("line-truncated", ordinary, {last.text.begin + last.text.size() / 2, last.text.end}, "");
  site.replace("no-line-end", telling, last.end, "");
  for (const Insertion& other : line_ends) {
    const EditSite ends = site.as(other.name);
    ends.replace(other.name, other.rank, last.end, other.text);
    if (lines.size() == 1 || bytes.size() > largest_copy) continue;
    ends.replace(fmt::format("{}-first", other.name), ordinary, lines.front().end, other.text);
    Bytes rewritten;
    for (const WireLine& line : lines) rewritten.append(line.text.of(bytes)).append(other.text);
    ends.replace(fmt::format("{}-throughout", other.name), other.rank, site.source->all(), rewritten);
  }
  if (bytes.size() > largest_copy || bytes.find("${") != Bytes::npos) return;
  site.replace("all-upper-case", ordinary, site.source->all(), to_upper(bytes));
  site.replace("all-lower-case", ordinary, site.source->all(), to_lower(bytes));
}

void vary_messages(const EditSite& site, const std::vector<Message>& messages, bool is_text) {
  for (std::size_t index = 0; index < messages.size(); index += 1 + messages.size() / most_messages) {
    const Span extent = messages[index].root.extent;
    const EditSite one = site.at(messages[index].summary);
    one.replace("message-dropped", telling, extent, "");
    one.insert("message-twice", telling, extent.begin, extent.of(site.bytes()));
    if (index > 0) one.exchange("messages-swapped", ordinary, messages[index - 1].root.extent, extent);
    if (!is_text) continue;
    one.insert("line-indented", ordinary, extent.begin, " ");
    one.insert("line-after-tab", ordinary, extent.begin, "\t");
    one.insert("line-commented", ordinary, extent.begin, "#");
    one.insert("empty-line-inside", ordinary, extent.begin, site.edits.eol);
  }
}

}  // namespace

void add_byte_edits(const EditSite& site, const Dissection& request) {
  const std::string_view bytes = site.bytes();
  if (bytes.empty()) return;
  const bool is_text = looks_like_text(bytes);
  if (is_text) vary_lines(site);
  if (request.messages.size() > 1) vary_messages(site, request.messages, is_text);
  site.replace("truncated", telling, {bytes.size() / 2, bytes.size()}, "");
  site.replace("first-byte-dropped", rare, {0, 1}, "");
  if (!is_text) site.insert("byte-after-the-end", telling, bytes.size(), "\0"sv);
  if (bytes.size() > largest_copy) return;
  site.as(several_in_one_write).insert("twice-in-one-write", telling, bytes.size(), bytes);
  site.as(several_in_one_write).insert("many-in-one-write", ordinary, bytes.size(), bytes).repeat = 40;
}

}  // namespace wireprobe
