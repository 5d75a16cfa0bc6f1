#include "probe/promote/language.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "probe/model/ascii.hpp"
#include "probe/model/text.hpp"
#include "probe/promote/portable_regex.hpp"
#include "probe/report/view/wording.hpp"

namespace wireprobe {
namespace {

constexpr std::size_t npos = std::string_view::npos;
constexpr std::size_t line_room = 88;

bool is_printable(char byte) { return byte >= ' ' && byte <= '~'; }
bool spans_lines(const std::string& code) { return code.find('\n') != npos; }

char python_quote(std::string_view bytes) {
  return std::ranges::count(bytes, '"') > std::ranges::count(bytes, '\'') ? '\'' : '"';
}

std::string python_literal(std::string_view bytes) {
  const char quote = python_quote(bytes);
  std::string out{'b', quote};
  for (const char byte : bytes) out += byte == quote ? std::string{'\\', byte} : escape({&byte, 1});
  return out + quote;
}

std::string cpp_escaped(std::string_view bytes) {
  std::string out = "\"";
  bool after_hex = false;
  for (const char byte : bytes) {
    if (after_hex && is_hex_digit(byte)) out += R"(" ")";  // A hex escape would swallow the digit.
    if (byte == '"' || (byte == '?' && out.back() == '?')) out += '\\';
    const std::string spelt = escape({&byte, 1});
    after_hex = spelt.size() == 4;
    out += spelt;
  }
  return out + '"';
}

/// Text with quotes or backslashes, such as JSON, reads better as a raw string, with its line end after it.
std::string cpp_literal(std::string_view bytes) {
  const std::size_t length = std::ranges::find_if_not(bytes, is_printable) - bytes.begin();
  const std::string_view front = bytes.substr(0, length);
  if (front.find_first_of("\"\\") == npos || front.find(")\"") != npos) return cpp_escaped(bytes);
  return fmt::format("R\"({})\"{}", front,
                     length < bytes.size() ? " " + cpp_escaped(bytes.substr(length)) : "");
}

/// The start of `bytes` that makes one line of code.
std::string_view first_piece(std::string_view bytes) {
  std::size_t size = 0;
  for (std::size_t used = 0; size < bytes.size() && used < line_room - 8;) {
    used += is_printable(bytes[size]) ? 1 : 4;
    if (bytes[size++] == '\n') break;
  }
  while (size < bytes.size() && size < line_room && is_line_end(bytes[size])) ++size;
  return bytes.substr(0, size);
}

}  // namespace

std::string Language::literal(std::string_view bytes) const {
  const auto spell = is_python() ? python_literal : cpp_literal;
  const std::string_view suffix = !is_python() && bytes.find('\0') != npos ? "s" : "";
  if (bytes.size() <= line_room && spell(bytes).size() <= line_room) return spell(bytes).append(suffix);
  std::vector<std::string> lines;
  while (!bytes.empty()) {
    const std::string_view piece = first_piece(bytes);
    lines.push_back(spell(piece));
    bytes.remove_prefix(piece.size());
  }
  return join(lines, "\n").append(suffix);
}

std::string Language::bytes(std::string_view bytes) {
  constexpr std::size_t shortest_run = 64;
  std::vector<std::string> parts;
  std::size_t done = 0;
  for (std::size_t at = 0, end = 0; at < bytes.size(); at = end) {
    end = std::min(bytes.find_first_not_of(bytes[at], at), bytes.size());
    if (end - at < shortest_run) continue;
    if (at > done) parts.push_back(literal(bytes.substr(done, at - done)));
    parts.push_back(repeat(literal(bytes.substr(at, 1)), end - at));
    done = end;
  }
  if (done < bytes.size() || parts.empty()) parts.push_back(literal(bytes.substr(done)));
  return concatenate(parts);
}

std::string Language::text(std::string_view text) const {
  if (!is_python()) return cpp_literal(text);
  const bool is_ascii = std::ranges::all_of(text, [](char byte) { return (byte & 0x80) == 0; });
  return is_ascii ? python_literal(text).substr(1) : fmt::format("os.fsdecode({})", python_literal(text));
}

std::string Language::regex(std::string_view pattern) {
  features.emplace("regex");
  const std::string portable = portable_regex(pattern, framework_);
  const char quote = python_quote(portable);
  // One line of code for each line that a long pattern matches. No cut falls inside an escape.
  std::vector<std::string> lines(1);
  for (std::size_t at = 0; at < portable.size();) {
    const std::string_view item = std::string_view{portable}.substr(at, portable[at] == '\\' ? 2 : 1);
    const bool ends_literal = is_python() ? item[0] == quote : item[0] == '"' && lines.back().ends_with(')');
    lines.back() += ends_literal ? "\\x" + to_hex(item) : std::string{item};
    at += item.size();
    const bool is_full = lines.back().size() >= line_room || (item == "\\n" && portable.substr(at, 1) != "]");
    if (portable.size() > line_room && is_full && at < portable.size()) lines.emplace_back();
  }
  for (std::string& line : lines)
    line = is_python() ? fmt::format("rb{0}{1}{0}", quote, line) : fmt::format("R\"({})\"", line);
  return join(lines, "\n");
}

std::string Language::duration(Duration duration) const {
  return is_python() ? fmt::format("{}", static_cast<double>(duration.count()) / 1000)
                     : format_duration(duration);
}

std::string Language::numbers(const std::vector<std::size_t>& numbers) const {
  std::vector<std::string> items;
  items.reserve(numbers.size());
  for (const std::size_t number : numbers) items.push_back(std::to_string(number));
  return either("[", "{") + join(items, ", ") + either("]", "}");
}

std::string Language::repeat(const std::string& bytes, std::size_t times) {
  if (times == 1) return bytes;
  if (!is_python()) return call("repeat", {bytes, std::to_string(times)});
  const bool is_sum = bytes.find(" + ") != npos || bytes.find("\n+ ") != npos;
  return fmt::format("{} * {}", is_sum ? "(" + bytes + ")" : bytes, times);
}

std::string Language::concatenate(const std::vector<std::string>& parts) const {
  std::vector<std::string> operands = parts;
  // In C++, at least the first of a sum must be a std::string.
  if (!is_python() && parts.size() > 1 && parts[0].ends_with('"') && !parts[1].starts_with("repeat(")) {
    if (parts[0].starts_with('"') || parts[0].starts_with("R\"")) operands[0] += 's';
  }
  const std::string sum = join(operands, " + ");
  return sum.size() <= line_room && !spans_lines(sum) ? sum : join(operands, "\n+ ");
}

std::string Language::call(std::string_view function, const std::vector<std::string>& arguments) {
  features.emplace(function.substr(function.rfind('.') + 1));
  const std::string list = join(arguments, ", ");
  if (!spans_lines(list) && function.size() + list.size() <= line_room + 8)
    return fmt::format("{}({})", function, list);
  const std::string inner = indent(join(arguments, ",\n"));
  if (!is_python()) return fmt::format("{}(\n{})", function, indent(inner));
  return fmt::format("{}(\n{}{}\n)", function, inner, arguments.size() > 1 ? "," : "");
}

std::string Language::enclose(const std::string& expression) const {
  return is_python() && spans_lines(expression) ? "(\n" + indent(expression) + "\n)" : expression;
}

std::string Language::comment(std::string_view visible_text) const {
  std::string line = either("# ", "// ").append(visible_text);
  line.erase(line.find_last_not_of(' ') + 1);
  // Either would join the next line of C++ to the comment.
  const bool continues = line.ends_with('\\') || line.ends_with("?\?/");
  return continues && !is_python() ? line + " //" : line;
}

std::string Language::indent(std::string_view code) const {
  const std::string step = either("    ", "  ");
  std::string out;
  for (std::size_t at = 0; at < code.size(); ++at) {
    if (code[at] != '\n' && (at == 0 || code[at - 1] == '\n')) out += step;
    out += code[at];
  }
  return out;
}

std::vector<std::string> identifier_words(std::string_view name) {
  std::vector<std::string> words(1);
  for (const char byte : to_lower(name)) {
    if (is_alphanumeric(byte)) {
      words.back() += byte;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

}  // namespace wireprobe
