#include "probe/script/yaml/scalars.hpp"

#include <algorithm>
#include <bit>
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

/// The length of the UTF-8 character that starts with `lead`; 1 for a byte that starts none.
std::size_t character_length(char lead) {
  return std::max(1, std::countl_one(static_cast<unsigned char>(lead)));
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

Bytes with_raw_bytes(std::string_view typed, std::string_view decoded) {
  // Each character beyond ASCII in `decoded` comes from one character or escape in `typed`, in order.
  Bytes out;
  const auto next_wide = [&] {
    while (!decoded.empty() && (decoded.front() & 0x80) == 0) {
      out += decoded.front();
      decoded.remove_prefix(1);
    }
    const std::string_view wide = decoded.substr(0, decoded.empty() ? 0 : character_length(decoded.front()));
    decoded.remove_prefix(wide.size());
    return wide;
  };
  for (std::size_t at = 0; at < typed.size(); ++at) {
    if ((typed[at] & 0xc0) == 0xc0) out += next_wide();
    if (typed[at] != '\\' || ++at == typed.size()) continue;
    const char kind = typed[at];
    const std::string_view digits = typed.substr(at + 1, kind == 'x'   ? 2
                                                         : kind == 'u' ? 4
                                                         : kind == 'U' ? 8
                                                                       : 0);
    unsigned code = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), code, 16);
    if (code < 0x80 && !is_one_of(kind, "N_LP")) continue;
    const std::string_view wide = next_wide();
    if (kind == 'x') {
      out += static_cast<char>(code);
    } else {
      // yaml-cpp leaves out the lead byte of \N and \_.
      out.append(wide.size() == 1 ? "\xc2" : "").append(wide);
    }
  }
  return out.append(decoded);
}

}  // namespace wireprobe::yaml
