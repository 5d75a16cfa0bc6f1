#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "probe/flows/fuzz/framing.hpp"
#include "probe/flows/fuzz/operators.hpp"
#include "probe/model/text.hpp"

namespace wireprobe {
namespace {

using enum Rank;
using namespace std::string_view_literals;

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

void vary_line_ends(const EditSite& site, std::string_view message, const std::vector<Line>& lines) {
  for (const Insertion& other : line_ends) {
    site.replace(other.name, other.rank, lines.back().end, other.text);
    if (lines.size() == 1 || message.size() > 4096) continue;
    site.replace(fmt::format("{}-first", other.name), ordinary, lines.front().end, other.text);
    Bytes rewritten;
    for (const Line& line : lines) rewritten.append(line.text.of(message)).append(other.text);
    site.replace(fmt::format("{}-throughout", other.name), other.rank, {0, message.size()}, rewritten);
  }
  site.replace("no-line-end", telling, lines.back().end, "");
}

void vary_lengths(const EditSite& site, std::string_view message) {
  const std::vector<LengthFrame> frames = find_frames(message);
  for (std::size_t index = 0; index < std::min<std::size_t>(frames.size(), 8); ++index) {
    const LengthFrame& frame = frames[index];
    site.replace("length-too-large", telling, frame.length, frame.spell(frame.content.size() + 1));
    site.replace("length-zero", ordinary, frame.length, frame.spell(0));
    if (frame.content.size() > 0) {
      site.replace("length-too-small", telling, frame.length, frame.spell(frame.content.size() - 1));
    }
    if (frame.form == LengthFrame::Form::decimal)
      EditSite{site.edits, "length"}.vary_number(message, frame.length);
  }
}

}  // namespace

void add_byte_edits(std::string_view message, std::string_view eol, std::vector<Edit>& edits) {
  const EditSite site{edits, ""};
  const Span all{0, message.size()};
  for (const Insertion& odd : odd_lines) site.replace(odd.name, odd.rank, all, Bytes(odd.text).append(eol));
  if (message.empty()) return;

  const std::vector<Line> lines = find_lines(message);
  const Span last = lines.back().text;
  for (const Insertion& odd : prefixes) site.insert(odd.name, odd.rank, 0, odd.text);
  for (const Insertion& odd : suffixes) site.insert(odd.name, odd.rank, last.end, odd.text);
  site.insert("empty-line-first", telling, 0, eol);
  site.insert("empty-line-last", ordinary, all.end, eol);
  site.insert("bad-line-first", telling, 0, Bytes("x").append(eol));
  if (eol.size() > 1) site.insert("cut-empty-line-first", telling, 0, eol).cut = 1;
  vary_line_ends(site, message, lines);
  site.lengthen("line-length", last, ' ');
  vary_lengths(site, message);

  site.replace("truncated", telling, {all.end / 2, all.end}, "");
  site.replace("line-truncated", ordinary, {last.begin + last.size() / 2, last.end}, "");
  site.replace("first-byte-dropped", rare, {0, 1}, "");
  if (message.size() > 4096) return;
  site.replace("all-upper-case", ordinary, all, to_upper(message));
  site.replace("all-lower-case", ordinary, all, to_lower(message));
  site.insert("twice-in-one-write", telling, all.end, message);
  site.insert("many-in-one-write", ordinary, all.end, message).repeat = 40;
}

void add_binary_edits(std::string_view message, std::vector<Edit>& edits) {
  const EditSite all{edits, ""};
  for (std::size_t at = 0; at < std::min<std::size_t>(message.size(), 64); ++at) {
    const EditSite site{edits, fmt::format("byte-{}", at)};
    const auto set = [&](std::string_view name, Rank rank, int value) {
      site.replace(name, rank, {at, at + 1}, Bytes(1, static_cast<char>(value)));
    };
    set("zeroed", telling, 0);
    set("all-bits", telling, 0xff);
    set("high-bit", telling, message[at] ^ 0x80);
    set("one-more", telling, message[at] + 1);
    set("one-less", telling, message[at] - 1);
    set("largest-signed", ordinary, 0x7f);
    site.replace("dropped", ordinary, {at, at + 1}, "");
    site.replace("ends-here", ordinary, {at, message.size()}, "");
    site.insert("inserted", ordinary, at, "\0"sv);
  }
  const std::vector<LengthFrame> frames = find_frames(message);
  const Span content = frames.empty() ? Span{0, message.size()} : frames[0].content;
  all.vary_text("content-", message, content);
}

}  // namespace wireprobe
