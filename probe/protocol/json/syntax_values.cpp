#include <algorithm>
#include <cstdint>

#include "probe/model/ascii.hpp"
#include "probe/model/text.hpp"
#include "probe/protocol/json/syntax.hpp"

namespace wireprobe {
namespace {

constexpr std::string_view escape_letters = "\"\\bfnrt";
constexpr std::string_view escaped_bytes = "\"\\\b\f\n\r\t";

void append_utf8(Bytes& out, unsigned code) {
  const int trailing = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  const unsigned lead = trailing == 0 ? 0 : 0xff80U >> trailing;
  out += static_cast<char>(lead | code >> (6 * trailing));
  for (int index = trailing - 1; index >= 0; --index)
    out += static_cast<char>(0x80 | (code >> (6 * index) & 0x3f));
}

/// Takes `\uXXXX`, or a surrogate pair of them, off the front of `rest`.
unsigned take_code_point(std::string_view& rest) {
  const auto unit = [&] {
    return rest.starts_with("\\u") ? *whole_number<unsigned>(rest.substr(2, 4), 16) : 0;
  };
  const unsigned high = unit();
  rest.remove_prefix(6);
  const unsigned low = unit();
  if ((high & 0xfc00) != 0xd800 || (low & 0xfc00) != 0xdc00) return high;
  rest.remove_prefix(6);
  return 0x10000 + ((high & 0x3ff) << 10) + (low & 0x3ff);
}

bool same_scalar(JsonType type, std::string_view left, std::string_view right) {
  if (left == right) return true;
  if (type == JsonType::number) return exact_decimal(left) == exact_decimal(right);
  return type == JsonType::string && decode_json_string(left) == decode_json_string(right);
}

/// Sorted by key, stably, so that the elements of an array stay in order.
std::vector<std::pair<Bytes, std::size_t>> keyed_children(const Json& json, std::size_t node) {
  std::vector<std::pair<Bytes, std::size_t>> found;
  for (const auto child : json.children(node)) found.emplace_back(json.key(child), child);
  std::sort(found.begin(), found.end());
  return found;
}

}  // namespace

Bytes decode_json_string(std::string_view quoted) {
  auto rest = quoted.substr(1, quoted.size() - 2);
  Bytes content;
  for (auto plain = rest.find('\\'); plain != std::string_view::npos; plain = rest.find('\\')) {
    content += rest.substr(0, plain);
    rest.remove_prefix(plain);
    if (rest[1] == 'u') {
      append_utf8(content, take_code_point(rest));
      continue;
    }
    content += rest[1] == '/' ? '/' : escaped_bytes[escape_letters.find(rest[1])];
    rest.remove_prefix(2);
  }
  content += rest;
  return content;
}

Bytes encode_json_string(std::string_view content) {
  Bytes quoted = "\"";
  for (std::size_t at = 0; at < content.size(); ++at) {
    const auto byte = [&](std::size_t ahead) -> unsigned {
      return at + ahead < content.size() ? static_cast<unsigned char>(content[at + ahead]) : 0;
    };
    if (const auto known = escaped_bytes.find(content[at]); known != std::string_view::npos) {
      quoted += {'\\', escape_letters[known]};
    } else if (byte(0) < ' ') {
      quoted += "\\u00" + to_hex(content.substr(at, 1));
    } else if (byte(0) == 0xed && (byte(1) & 0xe0) == 0xa0 && (byte(2) & 0xc0) == 0x80) {
      const unsigned surrogate = 0xd000 | (byte(1) & 0x3f) << 6 | (byte(2) & 0x3f);
      quoted += "\\u" + to_hex(Bytes{static_cast<char>(surrogate >> 8), static_cast<char>(surrogate)});
      at += 2;
    } else {
      quoted += content[at];
    }
  }
  return quoted + '"';
}

std::string exact_decimal(std::string_view number) {
  const auto mark = std::min(number.find_first_of("eE"), number.size());
  const auto mantissa = number.substr(0, mark);
  std::string digits;
  std::copy_if(mantissa.begin(), mantissa.end(), std::back_inserter(digits), is_digit);
  const auto first = digits.find_first_not_of('0');
  if (first == std::string::npos) return "0";
  const auto end = digits.find_last_not_of('0') + 1;
  auto shift = static_cast<std::int64_t>(digits.size() - end);
  if (const auto point = mantissa.find('.'); point != std::string_view::npos) {
    shift -= static_cast<std::int64_t>(mantissa.size() - point - 1);
  }
  const std::string stem = (number.starts_with('-') ? "-" : "") + digits.substr(first, end - first) + "e";
  if (mark == number.size()) return stem + std::to_string(shift);
  auto written = number.substr(mark + 1);
  if (written.starts_with('+')) written.remove_prefix(1);
  if (const auto exponent = whole_number<std::int32_t>(written))
    return stem + std::to_string(*exponent + shift);
  // An exponent beyond 32 bits is left as a sum: equal numbers may then look unequal, never the reverse.
  return stem + std::string(written) + "+" + std::to_string(shift);
}

Bytes json_path_step(std::string_view key) {
  const bool plain = !key.empty() && !is_digit(key[0]) && std::all_of(key.begin(), key.end(), [](char byte) {
    return is_alphanumeric(byte) || byte == '_';
  });
  return plain ? "." + Bytes(key) : "[" + encode_json_string(key) + "]";
}

Bytes json_path(const Json& json, std::size_t node) {
  std::vector<Bytes> steps;
  for (; node != 0; node = json.nodes[node].parent) {
    const auto parent = json.nodes[node].parent;
    if (json.nodes[parent].type == JsonType::object) {
      steps.push_back(json_path_step(json.key(node)));
    } else {
      const auto siblings = json.children(parent);
      const auto index = std::find(siblings.begin(), siblings.end(), node) - siblings.begin();
      steps.push_back("[" + std::to_string(index) + "]");
    }
  }
  Bytes path;
  for (auto step = steps.rbegin(); step != steps.rend(); ++step) path += *step;
  return path.starts_with('.') ? path : "." + path;
}

std::optional<JsonDifference> json_difference(const Json& left, const Json& right) {
  std::vector<std::pair<std::size_t, std::size_t>> pairs{{0, 0}};
  for (std::size_t next = 0; next < pairs.size(); ++next) {
    const auto [one, other] = pairs[next];
    const JsonNode& node = left.nodes[one];
    if (node.type != right.nodes[other].type) return JsonDifference{one, other};
    if (!node.is_container()) {
      if (same_scalar(node.type, left.raw(one), right.raw(other))) continue;
      return JsonDifference{one, other};
    }
    const auto ours = keyed_children(left, one);
    const auto theirs = keyed_children(right, other);
    for (std::size_t index = 0; index < std::max(ours.size(), theirs.size()); ++index) {
      if (index == theirs.size() || (index < ours.size() && ours[index].first < theirs[index].first)) {
        return JsonDifference{ours[index].second, std::nullopt};
      }
      if (index == ours.size() || ours[index].first != theirs[index].first) {
        return JsonDifference{std::nullopt, theirs[index].second};
      }
      pairs.emplace_back(ours[index].second, theirs[index].second);
    }
  }
  return std::nullopt;
}

}  // namespace wireprobe
