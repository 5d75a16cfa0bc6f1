#include "probe/promote/template.hpp"

#include <algorithm>
#include <vector>

namespace wireprobe {
namespace {

constexpr std::size_t npos = std::string_view::npos;

bool is_true(std::string_view condition, const Features& features) {
  if (const std::size_t at = condition.find('|'); at != npos) {
    return is_true(condition.substr(0, at), features) || is_true(condition.substr(at + 1), features);
  }
  if (const std::size_t at = condition.find('&'); at != npos) {
    return is_true(condition.substr(0, at), features) && is_true(condition.substr(at + 1), features);
  }
  return condition.starts_with('!') ? !features.contains(condition.substr(1)) : features.contains(condition);
}

void add_line(std::string_view line, const Slots& slots, std::string& out) {
  const std::string_view margin = line.substr(0, line.find_first_not_of(' '));
  for (std::size_t at = line.find("%{"); at != npos; at = line.find("%{")) {
    const std::size_t end = line.find('}', at);
    out += line.substr(0, at);
    for (const char letter : slots.at(std::string{line.substr(at + 2, end - at - 2)})) {
      if (letter != '\n' && out.ends_with('\n')) out += margin;
      out += letter;
    }
    line.remove_prefix(end + 1);
  }
  out.append(line).append("\n");
}

}  // namespace

std::string expand_template(std::string_view text, const Features& features, const Slots& slots) {
  std::string out;
  std::vector<bool> branches;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (line.starts_with("%if ")) {
      branches.push_back(is_true(line.substr(4), features));
    } else if (line == "%else") {
      branches.back().flip();
    } else if (line == "%end") {
      branches.pop_back();
    } else if (std::count(branches.begin(), branches.end(), false) == 0) {
      add_line(line, slots, out);
    }
  }
  return out;
}

}  // namespace wireprobe
