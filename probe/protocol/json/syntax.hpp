#pragma once

#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "probe/model/basics.hpp"
#include "probe/model/names.hpp"

namespace wireprobe {

enum class JsonType { null, boolean, number, string, array, object };
constexpr auto names_of(JsonType /*tag*/) {
  return names("null", "boolean", "number", "string", "array", "object");
}

struct JsonNode {
  JsonType type = JsonType::null;
  Span span;               ///< The value as written, quotes and brackets included.
  Span key;                ///< For a member of an object, its key with the quotes; else empty.
  std::size_t parent = 0;  ///< The root is its own parent.
  std::size_t after = 0;   ///< The first node that is neither this one nor inside it.

  bool is_container() const { return type == JsonType::array || type == JsonType::object; }
};

/// One JSON value, with nothing lost: numbers stay as written, and duplicate keys and bad UTF-8 are kept.
struct Json {
  std::string_view text;        ///< Not owned. The spans refer to it.
  std::vector<JsonNode> nodes;  ///< In the order of the text. The root is node 0.

  std::string_view raw(std::size_t node) const { return nodes[node].span.of(text); }
  /// Decoded. Empty unless the node is a member of an object.
  Bytes key(std::size_t node) const;
  std::vector<std::size_t> children(std::size_t node) const;
};

/// RFC 8259, but for the encoding, at any depth and in linear time. Whitespace may surround the value.
std::optional<Json> parse_json(std::string_view text);

/// The value that starts at `from`, whatever follows it. Gives up beyond `max_nodes`.
std::optional<Json> parse_json_at(std::string_view text, std::size_t from,
                                  std::size_t max_nodes = std::numeric_limits<std::size_t>::max());

/// The content of a valid string, given with its quotes. A lone surrogate becomes three bytes, as in WTF-8.
Bytes decode_json_string(std::string_view quoted);

/// With quotes, and with no escape that JSON does not need. The reverse of decode_json_string().
Bytes encode_json_string(std::string_view content);

/// A text that is equal for two valid numbers just if they are the same decimal: 1.50 and 15e-1, 0 and -0.
std::string exact_decimal(std::string_view number);

/// One step of a path, as jq writes it: `.name` or `["odd name"]`.
Bytes json_path_step(std::string_view key);

/// Such as `.items[2].id`, or `.` for the root.
Bytes json_path(const Json& json, std::size_t node);

/// A node of each value. One is missing for an element or member that only the other has.
struct JsonDifference {
  std::optional<std::size_t> left;
  std::optional<std::size_t> right;
};

/// A place where the values differ as exact decimals and decoded strings, in any key order; or nothing.
/// Duplicate keys all count, in their order.
std::optional<JsonDifference> json_difference(const Json& left, const Json& right);

}  // namespace wireprobe
