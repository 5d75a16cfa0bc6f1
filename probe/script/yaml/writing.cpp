#include "probe/script/yaml/writing.hpp"

#include <algorithm>

#include "probe/model/names.hpp"
#include "probe/model/text.hpp"

namespace wireprobe::yaml {
namespace {

constexpr std::size_t npos = std::string_view::npos;
constexpr std::size_t line_width = 100;

std::string replaced(std::string_view text, char letter, std::string_view with) {
  std::string out;
  for (const char each : text) out.append(each == letter ? with : std::string_view{&each, 1});
  return out;
}

/// Indents every line but the first.
std::string indented(std::string_view text) {
  std::string out;
  for (std::size_t at = 0; at < text.size(); ++at) {
    out += text[at];
    if (text[at] == '\n' && !text.substr(at + 1).starts_with('\n')) out += "  ";
  }
  return out;
}

bool is_visible(std::string_view bytes) { return printable(bytes) == bytes; }

/// Whether every YAML reader takes the text for a string as it stands.
bool can_be_bare(std::string_view text, std::string_view forbidden) {
  constexpr auto typed_words = names("null", "true", "false", "yes", "no", "on", "off", "y", "n");
  const std::string lower = to_lower(text);
  const bool starts_well = (lower.front() >= 'a' && lower.front() <= 'z') || text.starts_with('/') ||
                           text.starts_with('$') || text.starts_with("./") || text.starts_with("../");
  return starts_well && !text.ends_with(' ') && !text.ends_with(':') && text.find(": ") == npos &&
         text.find(" #") == npos && text.find_first_of(forbidden) == npos &&
         std::ranges::count(typed_words, lower) == 0;
}

std::string double_quoted_content(std::string_view bytes) { return replaced(escape(bytes), '"', "\\\""); }

std::string scalar_without(std::string_view bytes, std::string_view forbidden_bare) {
  if (bytes.empty() || !is_visible(bytes) || bytes.find('\n') != npos || bytes.ends_with("\\n")) {
    return double_quoted(bytes);
  }
  return can_be_bare(bytes, forbidden_bare) ? std::string{bytes} : '\'' + replaced(bytes, '\'', "''") + '\'';
}

/// Text of several lines as `|`, or else in double quotes with an escaped break after each line.
std::string several_lines(std::string_view bytes) {
  if (is_visible(bytes) && bytes.ends_with('\n') && !bytes.ends_with("\n\n") && bytes.find(" \n") == npos &&
      bytes.front() != ' ' && bytes.front() != '\n') {
    return indented("|\n" + std::string{bytes.substr(0, bytes.size() - 1)});
  }
  std::string out = "\"";
  while (!bytes.empty()) {
    std::size_t length = bytes.find('\n');
    length = std::min(bytes.find_first_not_of("\r\n", length), bytes.size());
    out += double_quoted_content(bytes.substr(0, length));
    bytes.remove_prefix(length);
    if (!bytes.empty()) out += bytes.front() == ' ' ? "\\\n  \\" : "\\\n  ";
  }
  return out + '"';
}

}  // namespace

std::string scalar(std::string_view bytes) { return scalar_without(bytes, "\\,?:[]{}#\"'"); }

std::string double_quoted(std::string_view bytes) { return '"' + double_quoted_content(bytes) + '"'; }

std::string flow_list(const std::vector<std::string>& items) {
  std::string out;
  for (const std::string& item : items) out.append(out.empty() ? "" : ", ").append(item);
  return '[' + out + ']';
}

void Mapping::add(std::string_view key, std::string value) {
  members_.push_back({scalar(key), std::move(value)});
}

void Mapping::add_text(std::string_view key, std::string_view bytes) {
  const bool is_long = bytes.size() > line_width * 2 / 3 && bytes.find('\n') < bytes.size() - 1;
  members_.push_back(
      {scalar(key), scalar(bytes), ' ' + (is_long ? several_lines(bytes) : scalar_without(bytes, "\\"))});
}

void Mapping::add_optional_text(std::string_view key, std::string_view bytes) {
  if (!bytes.empty()) add_text(key, bytes);
}

void Mapping::add_if_set(std::string_view key, const std::optional<std::string>& text) {
  if (text) add_text(key, *text);
}

void Mapping::add_mapping(std::string_view key, const Mapping& mapping, const std::string& anchor) {
  if (mapping.members_.empty()) return;
  members_.push_back({scalar(key), (anchor.empty() ? "" : '&' + anchor + ' ') + mapping.flow(),
                      (anchor.empty() ? "" : " &" + anchor) + indented('\n' + mapping.block())});
}

void Mapping::add_list(std::string_view key, const std::vector<std::string>& items) {
  std::string lines;
  for (const std::string& item : items) lines.append("\n- ").append(indented(item));
  if (!items.empty()) members_.push_back({scalar(key), flow_list(items), indented(lines)});
}

std::string Mapping::flow() const {
  std::string out;
  for (const Member& member : members_)
    out.append(out.empty() ? "" : ", ").append(member.key + ": " + member.flow);
  return '{' + out + '}';
}

std::string Mapping::block() const {
  std::string out;
  for (const Member& member : members_) {
    out.append(out.empty() ? "" : "\n").append(member.key + ':');
    out.append(member.block.empty() && !member.flow.empty() ? ' ' + member.flow : member.block);
  }
  return out;
}

std::string Mapping::compact() const {
  if (members_.size() == 1) return block();
  std::string line = flow();
  return line.size() <= line_width ? line : block();
}

}  // namespace wireprobe::yaml
