#include "probe/protocol/resp/edits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "probe/protocol/reader.hpp"
#include "probe/protocol/rewrite.hpp"

namespace wireprobe {
namespace {

using enum Rank;

constexpr std::size_t most_arguments = 12;

constexpr std::array other_types = std::to_array<Insertion>({
    {"null-bulk", ordinary, "$-1\r\n"},
    {"simple-string", ordinary, "+x\r\n"},
    {"integer", ordinary, ":1\r\n"},
    {"nested-array", ordinary, "*1\r\n$1\r\nx\r\n"},
    {"resp3-null", rare, "_\r\n"},
    {"streamed-string", rare, "$?\r\n;1\r\nx\r\n;0\r\n"},
});

Bytes bulk_string(std::string_view text) { return fmt::format("${}\r\n{}\r\n", text.size(), text); }

/// Empty if the line has an escape or a stray quote, which servers may read in several ways, or a `${NAME}`.
std::optional<Bytes> as_array(std::string_view line) {
  if (line.find('\\') != Bytes::npos || line.find("${") != Bytes::npos) return std::nullopt;
  Bytes arguments;
  std::size_t count = 0;
  for (std::size_t at = 0; (at = line.find_first_not_of(' ', at)) != Bytes::npos; ++count) {
    const bool is_quoted = line[at] == '"' || line[at] == '\'';
    const std::size_t begin = at + (is_quoted ? 1 : 0);
    const std::size_t end = std::min(line.find(is_quoted ? line[at] : ' ', begin), line.size());
    at = end + (is_quoted ? 1 : 0);
    if (at > line.size() || (at < line.size() && line[at] != ' ')) return std::nullopt;
    arguments += bulk_string(line.substr(begin, end - begin));
  }
  if (count == 0) return std::nullopt;
  return fmt::format("*{}\r\n{}", count, arguments);
}

void vary_array(const EditSite& site, const Node& array) {
  const EditSite raw{site.edits, nullptr, site.source};
  Bytes line;
  for (std::size_t index = 0; index < array.children.size(); ++index) {
    const Node& argument = array.children[index];
    line.append(index == 0 ? "" : " ").append(argument.raw());
    if (index >= most_arguments) continue;
    site.as(anywhere).insert("crlf-inside", ordinary, argument.span.end, "\r\nx");
    raw.replace("bad-terminator", ordinary, {argument.span.end, argument.extent.end}, "xx");
    raw.replace_with_each(other_types, argument.extent);
  }
  raw.replace("inline", telling, array.extent, line + "\r\n");
  raw.insert("empty-array-first", ordinary, array.extent.begin, "*0\r\n");
  raw.insert("null-array-first", ordinary, array.extent.begin, "*-1\r\n");
  site.at(site.message->summary).insert("extra-argument", telling, array.span.end, unknown_word).make =
      [message = site.message, &array] {
        return insert_field(*message, array, array.children.size(), bulk_string(unknown_word));
      };
}

}  // namespace

void add_resp_edits(const EditSite& site) {
  const Node& root = site.message->root;
  if (site.message->protocol == "resp" && site.bytes()[root.extent.begin] == '*') {
    if (!root.children.empty()) vary_array(site, root);
  } else if (site.message->protocol == "resp" || site.edits.reply_protocol == "resp") {
    const WireLine line = line_at(site.bytes(), root.extent.begin);
    const auto array = as_array(line.text.of(site.bytes()));
    if (!array || !line.is_complete(site.bytes())) return;
    const EditSite raw{site.edits, nullptr, site.source};
    raw.replace("as-array", telling, {line.text.begin, line.end.end}, *array).respells = true;
  }
}

}  // namespace wireprobe
