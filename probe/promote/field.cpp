#include "probe/promote/field.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "probe/model/ascii.hpp"
#include "probe/model/regex.hpp"
#include "probe/model/text.hpp"
#include "probe/protocol/json.hpp"

namespace wireprobe {
namespace {

constexpr std::size_t npos = std::string_view::npos;

bool is_word_byte(char byte) { return is_alphanumeric(byte) || byte == '_'; }

std::string wildcard(std::string_view gap, Fit fit) {
  if (gap.empty()) return "";
  if (const std::size_t end = gap.find_first_of("\r\n"); end != npos && !is_opaque(gap)) {
    return wildcard(gap.substr(0, end), Fit::loose) + Regex::quote(gap.substr(end, 1)) +
           wildcard(gap.substr(end + 1), Fit::loose);
  }
  if (is_opaque(gap))
    return fit == Fit::loose || gap.size() > 1000 ? R"([\s\S]*)" : fmt::format(R"([\s\S]{{{}}})", gap.size());
  if (fit != Fit::loose && std::ranges::all_of(gap, is_digit)) {
    return fit == Fit::digits && gap.size() < 1000 ? fmt::format(R"(\d{{{}}})", gap.size()) : R"(\d+)";
  }
  if (gap.find(":spelt-") != npos) return R"([^\r\n]*)";  // A secret may hold blanks and quotes.
  if (gap.size() >= 2 && gap.starts_with('"') && gap.find('"', 1) == gap.size() - 1) return R"("[^"]*")";
  if (fit != Fit::loose && gap.find_first_of(" \t\",") == npos) return R"([^\s",]+)";
  return gap.find('"') == npos ? R"([^"\r\n]*)" : R"([^\r\n]*)";
}

std::size_t line_start(std::string_view bytes, std::size_t at) {
  return at == 0 ? 0 : bytes.rfind('\n', at - 1) + 1;
}

struct JsonPlace {
  Json json;
  std::size_t node = 0;
};

/// The innermost JSON value or member that holds the mark. The document may start on an earlier line.
std::optional<JsonPlace> json_at(std::string_view bytes, Span mark) {
  constexpr std::size_t most_lines = 200;
  constexpr std::size_t most_nodes = 100'000;
  std::optional<JsonPlace> place;
  std::size_t line = line_start(bytes, mark.begin);
  for (std::size_t back = 0; back < most_lines && !place; ++back) {
    const std::size_t start =
        line + std::min(bytes.substr(line, 200).find_first_of("{["), bytes.size() - line);
    auto json =
        start < bytes.size() && start <= mark.begin ? parse_json_at(bytes, start, most_nodes) : std::nullopt;
    if (json && json->nodes[0].span.end >= mark.end && json->nodes[0].span.end > mark.begin)
      place = {std::move(*json)};
    if (line == 0) break;
    line = line_start(bytes, line - 1);
  }
  for (std::size_t index = 0; place && index < place->json.nodes.size(); ++index) {
    const JsonNode& node = place->json.nodes[index];
    const std::size_t begin = node.key.size() > 0 ? node.key.begin : node.span.begin;
    if (begin <= mark.begin && mark.end <= node.span.end) place->node = index;
  }
  return place;
}

ReplyField json_field(const JsonPlace& place) {
  const JsonNode& node = place.json.nodes[place.node];
  const std::string_view key = node.key.of(place.json.text);
  ReplyField field{.value = node.span, .name = escape(key), .is_json_container = node.is_container()};
  field.lead = !key.empty() ? Regex::quote(key) + R"(\s*:\s*)" : place.node == 0 ? "" : R"([\[,]\s*)";
  if (node.type == JsonType::number) field.trail = R"(\s*[,}\]])";
  return field;
}

/// Servers spell a header's name in lower case, or with capitals for each word.
std::string header_name_pattern(std::string_view name) {
  std::string pattern;
  for (std::size_t at = 0; at < name.size(); ++at) {
    const char byte = name[at];
    const bool varies = is_letter(byte) && (at == 0 || name[at - 1] == '-' || is_upper(byte));
    pattern += varies ? std::string{'[', static_cast<char>(byte & ~0x20), static_cast<char>(byte | 0x20), ']'}
                      : Regex::quote({&byte, 1});
  }
  return pattern;
}

std::optional<ReplyField> http_field(std::string_view bytes, Span mark) {
  static const Regex header{R"(^([\w-]+):[ \t]*)"};
  static const Regex status{R"(^HTTP/\d\.\d (\d\d\d ?))"};
  if (!bytes.starts_with("HTTP/")) return std::nullopt;
  const std::size_t start = line_start(bytes, mark.begin);
  const std::size_t end = std::min(bytes.find_first_of("\r\n", mark.begin), bytes.size());
  const std::string_view line = bytes.substr(start, end - start);
  if (mark.end > end + 2) return std::nullopt;
  if (const auto found = header.search(line)) {
    const std::string_view name = found->group.of(line);
    return ReplyField{"\\n" + header_name_pattern(name) + R"(:[ \t]*)",
                      {start + found->whole.end, end},
                      R"(\r?\n)",
                      escape(name)};
  }
  const auto found = status.search(line);
  if (!found || mark.begin < start + found->group.begin) return std::nullopt;
  if (mark.begin >= start + found->group.end) {
    return ReplyField{
        R"(HTTP/\d\.\d \d+ )", {start + found->group.end, end}, R"(\r?\n)", "the reason phrase"};
  }
  return ReplyField{R"(HTTP/\d\.\d )", {mark.begin, std::min(mark.end, end)}, "", "the status"};
}

ReplyField text_field(std::string_view bytes, Span mark) {
  while (mark.size() > 1 && is_line_end(bytes[mark.end - 1])) --mark.end;
  ReplyField field{.value = mark};
  if (mark.size() == 0) return field;
  if (mark.begin == 0 || bytes[mark.begin - 1] == '\n') {
    field.lead = R"((?:^|\n))";
  } else if (is_word_byte(bytes[mark.begin]) && !is_word_byte(bytes[mark.begin - 1])) {
    field.lead = R"(\b)";
  }
  const std::string_view rest = bytes.substr(mark.end);
  if (rest.starts_with("\r\n") || rest.starts_with('\n')) {
    field.trail = R"(\r?\n)";
  } else if (is_word_byte(bytes[mark.end - 1]) && (rest.empty() || !is_word_byte(rest.front()))) {
    field.trail = R"(\b)";
  }
  return field;
}

/// Lets any whitespace stand around the punctuation of valid JSON.
std::string json_pattern(const Specimen& observation, Span span, Fit fit) {
  static const Regex token{R"("(?:[^"\\]|\\.)*"|[{}\[\],:]|[^\s{}\[\],:"]+)"};
  const std::string_view bytes = observation.bytes().substr(0, span.end);
  std::string pattern;
  for (auto found = token.search(bytes, span.begin); found; found = token.search(bytes, found->whole.end)) {
    pattern.append(pattern.empty() ? "" : R"(\s*)").append(pattern_with_gaps(observation, found->whole, fit));
  }
  return pattern;
}

}  // namespace

std::string pattern_with_gaps(const Specimen& observation, Span span, Fit fit) {
  const std::string_view bytes = observation.bytes();
  std::string pattern;
  for (const Span& gap : observation.gaps) {
    const Span inside{std::max(gap.begin, span.begin), std::min(gap.end, span.end)};
    if (inside.begin >= inside.end) continue;
    pattern += Regex::quote(Span{span.begin, inside.begin}.of(bytes)) + wildcard(inside.of(bytes), fit);
    span.begin = inside.end;
  }
  return pattern + Regex::quote(span.of(bytes));
}

std::string ReplyField::pattern(const Specimen& observation, Fit fit) const {
  return lead +
         (is_json_container ? json_pattern(observation, value, fit)
                            : pattern_with_gaps(observation, value, fit)) +
         trail;
}

std::string ReplyField::words(const Specimen& observation) const {
  const bool varies = std::ranges::any_of(
      observation.gaps, [&](Span gap) { return gap.begin < value.end && value.begin < gap.end; });
  const std::string text = shorten(escape(value.of(observation.bytes()).substr(0, 200)), 60);
  if (varies) return fmt::format("{} like {}", name.empty() ? "something" : name, text);
  return name.empty() ? text : fmt::format("{} as {}", text, name);
}

ReplyField field_at(const Specimen& observation, Span mark) {
  const std::string_view bytes = observation.bytes();
  if (const auto place = json_at(bytes, mark)) return json_field(*place);
  return http_field(bytes, mark).value_or(text_field(bytes, mark));
}

std::vector<std::string_view> keys_at(const Specimen& observation, Span mark) {
  const auto place = json_at(observation.bytes(), mark);
  if (!place) return {};
  const JsonNode& node = place->json.nodes[place->node];
  const bool is_own = node.type == JsonType::object && mark.begin >= node.span.begin;
  std::vector<std::string_view> keys;
  for (const std::size_t member : place->json.children(is_own ? place->node : node.parent)) {
    if (const Span key = place->json.nodes[member].key; key.size() > 0)
      keys.push_back(key.of(observation.bytes()));
  }
  return keys;
}

}  // namespace wireprobe
