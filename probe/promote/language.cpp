#include "probe/promote/language.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "probe/model/ascii.hpp"
#include "probe/model/regex.hpp"
#include "probe/model/text.hpp"
#include "probe/promote/runtime/found.hpp"

namespace wireprobe {
namespace {

using runtime::find_all;
using runtime::Texts;

/// A line of a runtime, and the names that must all be in use for it to stay.
struct RuntimeLine {
  std::string text;
  Texts needs;
};

std::size_t depth_of(const std::string& line) { return line.find_first_not_of(" \t"); }
bool is_remark(const std::string& line) { return !find_all(line, R"(^\s*(?:# |//|"""|template <))").empty(); }

/// Where the block that starts at `first` ends: after what is indented below it, and its closing bracket.
std::size_t block_end(std::span<const RuntimeLine> lines, std::size_t first) {
  const std::size_t depth = depth_of(lines[first].text);
  std::size_t end = first + 1;
  for (std::size_t at = end; at < lines.size(); ++at) {
    const std::string& line = lines[at].text;
    if (line == "\n" || line.starts_with("#if") || line.starts_with("#endif")) continue;
    if (depth_of(line) < depth || (depth_of(line) == depth && line[depth] != '}' && line[depth] != ')'))
      break;
    end = at + 1;
  }
  return end;
}

void name_blocks(std::span<RuntimeLine> lines, const std::vector<std::string_view>& definitions) {
  for (std::size_t start = 0, first = 0; first < lines.size();) {
    const std::string& line = lines[first].text;
    if (line == "\n" || is_remark(line)) {
      // A remark that stands alone belongs to no definition.
      if (++first > 1 && line == "\n" && lines[first - 2].text != "\n") start = first - 1;
      continue;
    }
    const bool is_label = line == " public:\n" || line == " private:\n";
    const std::size_t end = is_label ? first + 1 : block_end(lines, first);
    for (const std::string_view pattern : definitions) {
      for (const std::string& name : find_all(line, std::string{pattern})) {
        for (RuntimeLine& each : lines.subspan(start, end - start)) each.needs.push_back(name);
      }
    }
    if (!find_all(line, R"(^\s*(?:class |struct |import \())").empty())
      name_blocks(lines.subspan(first + 1, end - first - 1), definitions);
    start = first = end;
  }
}

}  // namespace

std::string quoted_literal(std::string_view bytes, char quote) {
  std::string text{quote};
  for (const char byte : bytes) text += byte == quote ? std::string{'\\', byte} : escape({&byte, 1});
  return text + quote;
}

char better_quote(std::string_view bytes) {
  return std::ranges::count(bytes, '"') > std::ranges::count(bytes, '\'') ? '\'' : '"';
}

bool is_printable_ascii(std::string_view bytes) {
  return std::ranges::all_of(bytes, [](char byte) { return byte >= ' ' && byte <= '~'; });
}

std::string indented(std::string_view code, std::string_view indent) {
  std::string text;
  for (const char byte : code)
    text.append(byte != '\n' && (text.empty() || text.back() == '\n') ? indent : "").push_back(byte);
  return text;
}

std::string camel_case(const std::vector<std::string>& words, bool starts_with_capital) {
  std::string name;
  for (const std::string& word : words)
    name += name.empty() && !starts_with_capital ? word : to_upper(word.substr(0, 1)) + word.substr(1);
  return name;
}

std::vector<std::string> identifier_words(std::string_view name) {
  return find_all(to_lower(name), R"([a-z\d]+)");
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return text;
}

std::string prune(std::string_view runtime, const std::vector<std::string_view>& definitions,
                  Helpers helpers) {
  std::vector<RuntimeLine> lines;
  for (const std::string& line : runtime::Found{{std::string{runtime}}}.lines().pieces)
    lines.push_back({line});
  name_blocks(lines, definitions);
  std::string text;
  for (std::size_t known = 0; std::exchange(known, helpers.size()) != helpers.size();) {
    text.clear();
    for (const RuntimeLine& line : lines) {
      if (!std::ranges::all_of(line.needs, [&](const std::string& name) { return helpers.contains(name); }))
        continue;
      text += line.text;
      if (is_remark(line.text)) continue;
      for (std::string& name :
           find_all(line.text.substr(0, std::min(line.text.find("  # "), line.text.find(" // "))), R"(\w+)"))
        helpers.insert(std::move(name));
    }
  }
  return text;
}

}  // namespace wireprobe
