#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "probe/flows/fuzz/framing.hpp"
#include "probe/flows/fuzz/operators.hpp"
#include "probe/model/ascii.hpp"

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

}  // namespace

bool is_resp_array(std::string_view message) {
  return message.size() > 1 && message[0] == '*' && is_digit(message[1]);
}

Bytes resp_array(const std::vector<std::string_view>& words) {
  Bytes array = fmt::format("*{}\r\n", words.size());
  for (const std::string_view word : words) array += fmt::format("${}\r\n{}\r\n", word.size(), word);
  return array;
}

void add_resp_edits(std::string_view message, const Dialect& dialect, std::vector<Edit>& edits) {
  const Span count{1, find_lines(message)[0].text.end};
  std::vector<LengthFrame> frames = find_frames(message);
  frames.resize(std::min(frames.size(), whole_number(count.of(message)).value_or(0)));
  EditSite{edits, "count"}.vary_number(message, count);
  if (frames.empty()) return;

  std::vector<std::string_view> words;
  words.reserve(frames.size());
  for (const LengthFrame& frame : frames) words.push_back(frame.content.of(message));
  const Span command{0, frames.back().content.end + 2};
  const Bytes verb(words[0].substr(0, 24));
  for (std::size_t index = 0; index < std::min(frames.size(), most_arguments); ++index) {
    const EditSite site{edits, index == 0 ? verb : fmt::format("{} {}", verb, index)};
    const Span content = frames[index].content;
    add_argument_edits(site, message, content);
    site.insert("crlf-inside", ordinary, content.end, "\r\nx");
    site.replace("bad-terminator", ordinary, {content.end, content.end + 2}, "xx");
    for (const Insertion& other : other_types) {
      site.replace(other.name, other.rank, {frames[index].length.begin - 1, content.end + 2}, other.text);
    }
    if (message.size() > 4096) continue;
    std::vector<std::string_view> changed = words;
    changed.insert(changed.begin() + index, words[index]);
    site.replace("twice", ordinary, command, resp_array(changed));
    changed.erase(changed.begin() + index, changed.begin() + index + 2);
    site.replace("missing", telling, command, resp_array(changed));
    if (index < 2) continue;
    changed = words;
    std::swap(changed[index - 1], changed[index]);
    site.replace("reordered", ordinary, command, resp_array(changed));
  }

  const EditSite site{edits, verb};
  for (const Bytes& other : dialect.verbs) {
    EditSite{edits, other}.replace("borrowed", telling, frames[0].content, other);
  }
  Bytes line;
  for (const std::string_view word : words) line.append(line.empty() ? "" : " ").append(word);
  site.replace("inline", telling, command, line + "\r\n");
  site.insert("empty-array-first", ordinary, 0, "*0\r\n");
  site.insert("null-array-first", ordinary, 0, "*-1\r\n");
  words.emplace_back("x");
  site.replace("extra-argument", telling, command, resp_array(words));
}

}  // namespace wireprobe
