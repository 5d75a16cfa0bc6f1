#include "probe/script/yaml/source.hpp"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>

#include "probe/model/regex.hpp"
#include "probe/model/text.hpp"

namespace wireprobe::yaml {
namespace {

constexpr std::size_t excerpt_reach = 60;

/// The length of the first character, or a negative number if it is malformed.
utf8proc_ssize_t decode(std::string_view text, utf8proc_int32_t& code) {
  return utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), text.size(), &code);
}

/// Moves an offset back to the start of its character.
std::size_t character_start(std::string_view text, std::size_t offset) {
  for (int step = 0; step < 3 && offset > 0 && offset < text.size() && (text[offset] & 0xc0) == 0x80;
       ++step) {
    --offset;
  }
  return offset;
}

std::string clipped(std::string_view text) {
  if (text.size() <= excerpt_reach) return printable(text);
  return printable(text.substr(0, character_start(text, excerpt_reach))) + "...";
}

std::size_t columns(std::string_view text) {
  std::size_t width = 0;
  for (const char32_t code : code_points(text)) width += utf8proc_charwidth(code);
  return width;
}

}  // namespace

Source::Source(std::string_view text, std::string path) : path_(std::move(path)) {
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  text_.reserve(text.size());
  for (std::size_t at = text.find('\r'); at != std::string_view::npos; at = text.find('\r')) {
    text_.append(text.substr(0, at)) += '\n';
    text.remove_prefix(at + (text.substr(at).starts_with("\r\n") ? 2 : 1));
  }
  text_.append(text);
  check_characters();
  check_fences();
}

void Source::check_characters() const {
  if (text_.starts_with("\xff\xfe") || text_.starts_with("\xfe\xff") || text_.find('\0') < 2) {
    throw Error(fmt::format("{}:1: the file is UTF-16 or binary\n  Save it as UTF-8.", path_));
  }
  // yaml-cpp would skip a second mark without counting it.
  if (text_.starts_with("\xef\xbb\xbf")) fail(0, "the file starts with two byte order marks", "Remove one.");
  for (std::size_t at = 0; at < text_.size(); ++at) {
    const unsigned char byte = text_[at];
    if ((byte >= 0x20 && byte < 0x80) || byte == '\n' || byte == '\t') continue;
    if (byte < 0x20) {
      fail(at, fmt::format("the control character {:02x} cannot stand in YAML", byte),
           fmt::format("Write it as \\x{:02x} inside double quotes.", byte));
    }
    utf8proc_int32_t code = 0;
    const auto length = decode(std::string_view{text_}.substr(at), code);
    if (length < 0) {
      fail(at, "the file is not UTF-8",
           fmt::format("Save it as UTF-8. To send this very byte, write \\x{:02x} inside double quotes.",
                       byte));
    }
    at += length - 1;
  }
}

void Source::check_fences() const {
  // Further in, an indented one may be the content of a `|` block.
  static const Regex fence{R"((?:\A\s*|\n)(```|~~~))"};
  if (const auto match = fence.search(text_)) {
    fail(match->group.begin, "this is a Markdown fence, not YAML",
         "Remove the fence lines around the script, and any text outside them.");
  }
}

/// Such a space makes one word of a key and its value, which shows as some other fault on this line or the
/// next.
void Source::blame_odd_space(std::size_t offset) const {
  static const Regex odd_space{R"((?m)^[^"'#\n]*?(?:^ *-|(?:^[ -]*|[{,] *)[\w.-]+:))"
                               R"((\xc2\xa0|\xe2\x80[\x80-\x8b\xaf]|\xe3\x80\x80))"};
  const std::size_t start = line_start(offset);
  const std::string_view lines = std::string_view{text_}.substr(0, text_.find('\n', offset));
  const std::size_t above = start == 0 ? 0 : std::min(start, text_.find_last_not_of(" \n", start - 1));
  const auto match = odd_space.search(lines, line_start(above));
  if (!match) return;
  const auto code = static_cast<unsigned>(code_points(match->group.of(text_)).front());
  const char* kind = code == 0xa0 || code == 0x202f ? "no-break" : "special";
  throw_at(match->group.begin,
           fmt::format("this is a {} space (U+{:04X}), where YAML needs a plain one", kind, code),
           "Type it again. Text that was copied from a web page often holds more of them.");
}

std::size_t Source::line_number(std::size_t offset) const {
  return 1 + std::ranges::count(std::string_view{text_}.substr(0, offset), '\n');
}

std::size_t Source::line_start(std::size_t offset) const {
  return offset == 0 ? 0 : text_.rfind('\n', offset - 1) + 1;
}

void Source::fail(std::size_t offset, std::string_view problem, std::string_view advice) const {
  offset = std::min(offset, text_.find_last_not_of('\n') + 1);
  blame_odd_space(offset);
  throw_at(offset, problem, advice);
}

void Source::throw_at(std::size_t offset, std::string_view problem, std::string_view advice) const {
  const std::string_view text = text_;
  const std::size_t start = line_start(offset);
  const std::size_t from =
      offset - start > excerpt_reach ? character_start(text, offset - excerpt_reach) : start;
  const std::string before = (from > start ? "..." : "") + printable(text.substr(from, offset - from));
  const std::string after = clipped(text.substr(offset, text.find('\n', offset) - offset));
  const std::string line = std::to_string(line_number(offset));
  std::string message = fmt::format("{}:{}: {}\n  {} | {}{}\n  {:{}} | {:>{}}", path_, line, problem, line,
                                    before, after, "", line.size(), "^", columns(before) + 1);
  if (!advice.empty()) message.append("\n  ").append(advice);
  throw Error(message);
}

std::string cited(std::string_view text) {
  std::string shown = clipped(text);
  for (auto at = shown.find('\n'); at != std::string::npos; at = shown.find('\n'))
    shown.replace(at, 1, "\\n");
  return '"' + shown + '"';
}

std::u32string code_points(std::string_view text) {
  std::u32string codes;
  while (!text.empty()) {
    utf8proc_int32_t code = 0;
    const auto length = decode(text, code);
    codes += length < 0 ? U'\ufffd' : static_cast<char32_t>(code);
    text.remove_prefix(length < 0 ? 1 : length);
  }
  return codes;
}

}  // namespace wireprobe::yaml
