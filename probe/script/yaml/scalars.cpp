#include "probe/script/yaml/scalars.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <charconv>

#include "probe/script/limits.hpp"

namespace wireprobe::yaml {
namespace {

constexpr std::size_t npos = std::string_view::npos;

bool is_one_of(char letter, std::string_view set) { return set.find(letter) != npos; }

/// The indentation that the further lines of a scalar need, judged by the line on which it starts.
std::size_t least_indent(const Source& source, std::size_t open) {
  const std::size_t start = source.line_start(open);
  const std::string_view line = std::string_view{source.text()}.substr(start, open + 1 - start);
  const std::size_t first = line.find_first_not_of(" -");
  const bool after_key = !is_one_of(line[first], "\"'[{&!");
  return after_key ? first + 1 : line.substr(0, first).rfind('-') + 1;
}

/// Removes line breaks and the blanks around them from the start of `typed`, and counts the breaks.
std::size_t take_breaks(std::string_view& typed) {
  const std::string_view blanks = typed.substr(0, typed.find_first_not_of(" \t\n"));
  typed.remove_prefix(blanks.size());
  return std::ranges::count(blanks, '\n');
}

/// Decodes and removes what follows a backslash.
Bytes take_escape(std::string_view& typed) {
  constexpr std::string_view letters = "0abtnvfreN_LP";
  constexpr std::u16string_view meanings{u"\0\a\b\t\n\v\f\r\x1b\x85\xa0\u2028\u2029", letters.size()};
  const char kind = typed.front();
  if (kind == '\n') return Bytes(take_breaks(typed) - 1, '\n');
  const std::string_view digits = typed.substr(1, kind == 'x' ? 2 : kind == 'u' ? 4 : kind == 'U' ? 8 : 0);
  typed.remove_prefix(1 + digits.size());
  const std::size_t named = letters.find(kind);
  utf8proc_int32_t code = named != npos ? meanings[named] : kind;
  std::from_chars(digits.data(), digits.data() + digits.size(), code, 16);
  if (kind == 'x') return {static_cast<char>(code)};
  Bytes character(4, '\0');
  character.resize(utf8proc_encode_char(code, reinterpret_cast<utf8proc_uint8_t*>(character.data())));
  return character;
}

}  // namespace

std::size_t skip_properties(std::string_view text, std::size_t offset) {
  while (offset < text.size() && is_one_of(text[offset], "&!#")) {
    offset = text.find_first_of(text[offset] == '#' ? "\n" : " \t\n,]}", offset);
    offset = text.find_first_not_of(" \t\n", offset);
  }
  return std::min(offset, text.size());
}

std::string_view null_word(std::string_view text, std::size_t offset, bool is_key) {
  for (const std::string_view word : {"~", "null", "Null", "NULL"}) {
    if (!text.substr(offset).starts_with(word)) continue;
    const std::size_t next = text.find_first_not_of(" \t", offset + word.size());
    if (is_key || next == npos || is_one_of(text[next], "\n#,]}")) return word;
  }
  return {};
}

std::size_t closing_quote(const Source& source, std::size_t open) {
  const std::string_view text = source.text();
  const char quote = text[open];
  std::size_t indent = npos;
  for (std::size_t at = open + 1; at < text.size(); ++at) {
    const char next = at + 1 < text.size() ? text[at + 1] : '\0';
    if (quote == '"' ? text[at] == '\\' && next != '\n' : text[at] == quote && next == quote) {
      ++at;
    } else if (text[at] == quote) {
      return at;
    } else if (text[at] == '\n') {
      if (indent == npos) indent = least_indent(source, open);
      const std::size_t first = text.find_first_not_of(" \t", at + 1);
      if (first == npos || (text[first] != '\n' && first - at - 1 < indent)) return npos;
    }
  }
  return npos;
}

Survey survey(const Source& source, std::size_t from, std::size_t to) {
  constexpr std::size_t most_brackets = 100'000;
  const std::string_view text = std::string_view{source.text()}.substr(0, to);
  Survey seen;
  char previous = '\n';
  std::size_t at = from;
  for (; at < text.size() && seen.open_brackets.size() < most_brackets && seen.commas < limits::values;
       ++at) {
    const auto starts_value = [&] { return is_one_of(previous, "\n:-[{,"); };
    switch (text[at]) {
      case ' ': continue;
      case '#':
        if (at == 0 || is_one_of(text[at - 1], " \t\n")) at = std::min(text.find('\n', at), text.size()) - 1;
        break;
      case '"':
      case '\'':
        if (const std::size_t close = starts_value() ? closing_quote(source, at) : at; close != npos) {
          at = close;
        } else {
          seen.unclosed_quote = std::min(seen.unclosed_quote, at);
        }
        break;
      case '[':
      case '{':
        if (starts_value()) seen.open_brackets.push_back(at);
        break;
      case ']':
      case '}':
        if (!seen.open_brackets.empty()) seen.open_brackets.pop_back();
        break;
      case ',': seen.commas += seen.open_brackets.empty() ? 0 : 1; break;
      default: break;
    }
    previous = source.text()[at];
  }
  seen.end = at;
  return seen;
}

Bytes with_kept_line_ends(Bytes folded, const Source& source, std::size_t header) {
  const std::string_view text = source.text();
  const std::string_view marks = text.substr(header, text.find_first_of(" \t\n", header) - header);
  const std::size_t first_line = text.find('\n', header);
  if (!marks.starts_with('>') || marks.find('+') == npos || first_line == npos) return folded;
  const std::size_t digit = marks.find_first_of("123456789");
  const std::size_t least = least_indent(source, header);
  std::size_t indent = digit == npos ? npos : least - 1 + (marks[digit] - '0');
  std::size_t line_ends = 0;
  for (std::size_t at = first_line + 1; at < text.size();) {
    const std::string_view line = text.substr(at, text.find('\n', at) - at);
    const std::size_t blanks = std::min(line.find_first_not_of(' '), line.size());
    if (blanks < line.size() && indent == npos) indent = std::max(blanks, least);
    if (blanks < line.size() && blanks < indent) break;
    at += line.size() + 1;
    line_ends = (line.size() > indent ? 0 : line_ends) + (at <= text.size() ? 1 : 0);
  }
  folded.erase(folded.find_last_not_of('\n') + 1);
  return folded.append(line_ends, '\n');
}

Bytes unquote(std::string_view typed, char quote) {
  Bytes out;
  const std::string_view special = quote == '"' ? "\n\\" : "\n'";
  for (auto at = typed.find_first_of(special); at != npos; at = typed.find_first_of(special)) {
    const char mark = typed[at];
    const std::string_view plain = typed.substr(0, at);
    out += mark == '\n' ? plain.substr(0, plain.find_last_not_of(" \t") + 1) : plain;
    typed.remove_prefix(at + 1);
    if (mark == '\n') {
      const std::size_t empty_lines = take_breaks(typed);
      out += empty_lines == 0 ? " " : Bytes(empty_lines, '\n');
    } else if (!typed.empty()) {
      out += take_escape(typed);  // The second mark of '' stands for itself, as in \'.
    }
  }
  return out.append(typed);
}

}  // namespace wireprobe::yaml
