#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "probe/model/basics.hpp"

namespace wireprobe {

/// A key and its value in a message.
struct KeyedMember {
  Span key;  ///< Without quotes.
  Span value;
  Span removable;  ///< Without these bytes the message is well formed and lacks the field.
};

/// Lines of `key: value` or `key = value`, as in headers, YAML and INI files, and words of `key=value`, as in
/// a query or a form.
std::vector<KeyedMember> find_pairs(std::string_view message);

/// The members of JSON objects, and the pairs outside them.
std::vector<KeyedMember> find_fields(std::string_view message);

struct Lookalike {
  std::string_view name;
  Bytes key;
};

/// Keys that read as this one, or nearly, but are other bytes. The most deceiving come first.
std::vector<Lookalike> lookalikes_of(std::string_view key);

/// "false" for "true" and the reverse.
std::optional<Bytes> opposite_flag(std::string_view value);

}  // namespace wireprobe
