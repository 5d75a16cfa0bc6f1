#include "probe/protocol/json/syntax.hpp"

#include <algorithm>

#include "probe/model/ascii.hpp"

namespace wireprobe {
namespace {

class Parser {
 public:
  Parser(std::string_view text, std::size_t from) : json_{text, {}}, at_(from) {}

  std::optional<Json> parse(std::size_t max_nodes) {
    do {
      if (json_.nodes.size() >= max_nodes || !read_node() || !close_containers()) return std::nullopt;
    } while (depth_ > 0);
    return std::move(json_);
  }

 private:
  char peek() const { return at_ < json_.text.size() ? json_.text[at_] : '\0'; }

  bool take(char wanted) {
    if (peek() != wanted) return false;
    ++at_;
    return true;
  }

  bool take_word(std::string_view word) {
    if (!json_.text.substr(at_).starts_with(word)) return false;
    at_ += word.size();
    return true;
  }

  bool take_digits() {
    const auto begin = at_;
    while (is_digit(peek())) ++at_;
    return at_ > begin;
  }

  void skip_space() {
    while (is_space(peek())) ++at_;
  }

  bool take_number() {
    take('-');
    if (!take('0') && !take_digits()) return false;
    if (take('.') && !take_digits()) return false;
    if (!take('e') && !take('E')) return true;
    if (!take('+')) take('-');
    return take_digits();
  }

  bool take_escape() {
    if (!take('u'))
      return std::string_view("\"\\/bfnrt").find(peek()) != std::string_view::npos && take(peek());
    for (int digit = 0; digit < 4; ++digit, ++at_) {
      if (!is_hex_digit(peek())) return false;
    }
    return true;
  }

  bool take_string() {
    if (!take('"')) return false;
    for (char next = peek(); static_cast<unsigned char>(next) >= ' '; next = peek()) {
      ++at_;
      if (next == '"') return true;
      if (next == '\\' && !take_escape()) return false;
    }
    return false;
  }

  /// Takes a scalar, or the bracket that opens a container.
  std::optional<JsonType> take_value() {
    if (take('{')) return JsonType::object;
    if (take('[')) return JsonType::array;
    if (peek() == '"') return take_string() ? std::optional(JsonType::string) : std::nullopt;
    if (take_word("true") || take_word("false")) return JsonType::boolean;
    if (take_word("null")) return JsonType::null;
    return take_number() ? std::optional(JsonType::number) : std::nullopt;
  }

  bool read_node() {
    JsonNode node;
    node.parent = open_;
    skip_space();
    if (depth_ > 0 && json_.nodes[open_].type == JsonType::object) {
      node.key.begin = at_;
      if (!take_string()) return false;
      node.key.end = at_;
      skip_space();
      if (!take(':')) return false;
      skip_space();
    }
    node.span.begin = at_;
    const auto type = take_value();
    if (!type) return false;
    node.type = *type;
    node.span.end = at_;
    node.after = json_.nodes.size() + 1;
    if (node.is_container()) {
      open_ = json_.nodes.size();
      ++depth_;
    }
    json_.nodes.push_back(node);
    return true;
  }

  /// Goes on to where the next node starts, or to the end of the root.
  bool close_containers() {
    while (depth_ > 0) {
      skip_space();
      JsonNode& container = json_.nodes[open_];
      const bool is_empty = open_ + 1 == json_.nodes.size();
      if (!take(container.type == JsonType::object ? '}' : ']')) return is_empty || take(',');
      container.span.end = at_;
      container.after = json_.nodes.size();
      open_ = container.parent;
      --depth_;
    }
    return true;
  }

  Json json_;
  std::size_t at_;
  std::size_t open_ = 0;
  std::size_t depth_ = 0;
};

}  // namespace

Bytes Json::key(std::size_t node) const {
  const Span span = nodes[node].key;
  return span.size() == 0 ? Bytes() : decode_json_string(span.of(text));
}

std::vector<std::size_t> Json::children(std::size_t node) const {
  std::vector<std::size_t> found;
  for (auto child = node + 1; child < nodes[node].after; child = nodes[child].after) found.push_back(child);
  return found;
}

std::optional<Json> parse_json_at(std::string_view text, std::size_t from, std::size_t max_nodes) {
  return Parser(text, from).parse(max_nodes);
}

std::optional<Json> parse_json(std::string_view text) {
  auto json = parse_json_at(text, 0);
  if (json && !std::all_of(text.begin() + json->nodes[0].span.end, text.end(), is_space)) return std::nullopt;
  return json;
}

}  // namespace wireprobe
