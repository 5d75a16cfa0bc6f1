#include "probe/flows/fuzz/keys.hpp"

#include <algorithm>
#include <array>

#include "probe/flows/fuzz/framing.hpp"
#include "probe/flows/fuzz/json_edits.hpp"
#include "probe/model/ascii.hpp"
#include "probe/model/text.hpp"

namespace wireprobe {
namespace {

/// Bytes beyond ASCII count, so that a lookalike is found like the key that it stands for.
bool is_key_byte(char byte) {
  return is_alphanumeric(byte) || byte == '_' || byte == '-' || byte == '.' || (byte & 0x80) != 0;
}

std::size_t skip(std::string_view message, std::size_t at, std::size_t end, bool (*matches)(char)) {
  while (at < end && matches(message[at])) ++at;
  return at;
}

std::optional<KeyedMember> line_pair(std::string_view message, const Line& line) {
  const std::size_t end = line.text.end;
  std::size_t begin = skip(message, line.text.begin, end, is_blank);
  const bool opens_item = message.substr(begin).starts_with("- ");
  if (opens_item) begin = skip(message, begin + 1, end, is_blank);
  const Span key{begin, skip(message, begin, end, is_key_byte)};
  const std::size_t separator = skip(message, key.end, end, is_blank);
  if (key.size() == 0 || separator == end) return std::nullopt;
  const Span value{skip(message, separator + 1, end, is_blank), end};
  const bool is_form = value.of(message).find('&') != std::string_view::npos || line.end.size() == 0;
  if (message[separator] != ':' && (message[separator] != '=' || is_form)) return std::nullopt;
  if (!opens_item) return KeyedMember{key, value, line.whole()};
  // The item's next key moves up behind the dash. With none, the item goes.
  const std::size_t next = skip(message, line.end.end, message.size(), is_blank);
  const bool goes_on = next - line.end.end == key.begin - line.text.begin;
  return KeyedMember{key, value, goes_on ? Span{key.begin, next} : line.whole()};
}

void add_word_pairs(std::string_view message, Span line, std::vector<KeyedMember>& fields) {
  const auto is_value_byte = [](char byte) { return byte != '&' && byte != ';' && !is_blank(byte); };
  for (std::size_t at = line.begin; at < line.end; ++at) {
    const Span key{at, skip(message, at, line.end, is_key_byte)};
    at = key.end;
    if (key.size() == 0 || at == line.end || message[at] != '=') continue;
    const Span value{at + 1, skip(message, at + 1, line.end, is_value_byte)};
    at = value.end;
    Span removable{key.begin, value.end};
    if (at < line.end && message[at] == '&') {
      ++removable.end;
    } else if (key.begin > line.begin) {
      --removable.begin;
    }
    fields.push_back({key, value, removable});
  }
}

}  // namespace

std::vector<KeyedMember> find_pairs(std::string_view message) {
  std::vector<KeyedMember> fields;
  for (const Line& line : find_lines(message)) {
    if (const auto field = line_pair(message, line)) {
      fields.push_back(*field);
    } else {
      add_word_pairs(message, line.text, fields);
    }
  }
  return fields;
}

std::vector<KeyedMember> find_fields(std::string_view message) {
  std::vector<KeyedMember> fields = find_pairs(message);
  for (const Json& json : find_json(message)) {
    const Span root = json.nodes[0].span;
    std::erase_if(fields, [&](const KeyedMember& field) {
      return root.begin <= field.key.begin && field.key.end <= root.end;
    });
    for (std::size_t index = 1; index < json.nodes.size(); ++index) {
      const JsonNode& node = json.nodes[index];
      if (node.key.size() <= 2) continue;
      fields.push_back({{node.key.begin + 1, node.key.end - 1}, node.span, removable_span(json, index)});
    }
  }
  return fields;
}

std::vector<Lookalike> lookalikes_of(std::string_view key) {
  constexpr std::string_view latin = "aceijopsxyABCEHKMOPT";
  constexpr std::string_view cyrillic = "асеіјорѕхуАВСЕНКМОРТ";
  const Bytes real(key);
  std::vector<Lookalike> lookalikes{{"zero-width", real + "\u200b"}};
  if (const std::size_t at = key.find_first_of(latin); at != std::string_view::npos) {
    lookalikes.push_back(
        {"cyrillic", Bytes(real).replace(at, 1, cyrillic.substr(2 * latin.find(key[at]), 2))});
  }
  lookalikes.push_back({"combining", real + "\u034f"});
  lookalikes.push_back({"hangul-filler", real + "\u3164"});
  lookalikes.push_back({"variation-selector", real + "\ufe0f"});
  const std::size_t at = std::find_if(key.begin(), key.end(), is_letter) - key.begin();
  if (at == key.size()) return lookalikes;
  // The fullwidth forms repeat ASCII from U+FF01 on.
  const int code = 0xff01 + key[at] - '!';
  const Bytes wide{'\xef', static_cast<char>(0x80 | (code >> 6 & 0x3f)),
                   static_cast<char>(0x80 | (code & 0x3f))};
  lookalikes.push_back({"fullwidth", Bytes(real).replace(at, 1, wide)});
  const std::string_view letter = key.substr(at, 1);
  lookalikes.push_back(
      {"other-case", Bytes(real).replace(at, 1, is_upper(key[at]) ? to_lower(letter) : to_upper(letter))});
  return lookalikes;
}

std::optional<Bytes> opposite_flag(std::string_view value) {
  if (value == "true") return "false";
  if (value == "false") return "true";
  return std::nullopt;
}

}  // namespace wireprobe
