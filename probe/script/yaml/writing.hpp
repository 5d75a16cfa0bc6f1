#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "probe/model/names.hpp"

/// YAML for people to read. yaml-cpp's emitter cannot write a raw byte.
namespace wireprobe::yaml {

/// Any bytes as a scalar on one line that is valid inside `{ }` too: bare if it can be, else in single
/// quotes, else in double quotes with `\xHH` for raw bytes.
std::string scalar(std::string_view bytes);

std::string double_quoted(std::string_view bytes);

/// `[a, b]`, of items that are YAML already.
std::string flow_list(const std::vector<std::string>& items);

/// A mapping under construction.
class Mapping {
 public:
  /// `value` is YAML already.
  void add(std::string_view key, std::string value);
  /// Adds any bytes. Long text gets a line for each of its lines, unless flow() is used.
  void add_text(std::string_view key, std::string_view bytes);
  /// Each of these adds nothing if there is nothing.
  void add_optional_text(std::string_view key, std::string_view bytes);
  void add_if_set(std::string_view key, const std::optional<std::string>& text);
  template <typename Enum>
  void add_if_set(std::string_view key, const std::optional<Enum>& word) {
    if (word) add_text(key, name_of(*word));
  }
  void add_mapping(std::string_view key, const Mapping& mapping, const std::string& anchor = {});
  void add_list(std::string_view key, const std::vector<std::string>& items);

  /// `{a: 1, b: 2}`
  std::string flow() const;
  /// A line or more for each key, with no final line end.
  std::string block() const;
  /// flow() for a few short members, else block().
  std::string compact() const;

 private:
  struct Member {
    std::string key;
    std::string flow;
    std::string block;  ///< What follows the colon, if it differs from `flow`.
  };
  std::vector<Member> members_;
};

}  // namespace wireprobe::yaml
