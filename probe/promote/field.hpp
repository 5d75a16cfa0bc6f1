#pragma once

#include <optional>
#include <string>
#include <vector>

#include "probe/promote/evidence.hpp"

namespace wireprobe {

/// How closely a pattern follows a gap, such as a clock.
enum class Fit {
  digits,  ///< A number stays a number of as many digits.
  kind,    ///< A number stays a number.
  loose,
};

/// A pattern for part of a reply, with wildcards for its gaps.
std::string pattern_with_gaps(const Specimen& observation, Span span, Fit fit);

/// A marked place in a reply, as patterns that are blind to the style around it.
struct ReplyField {
  std::string lead;  ///< What comes before the value: a JSON key, a header's name, a word boundary.
  Span value;
  std::string trail;  ///< What ends the value.
  std::string name;   ///< In words; empty if `lead` names nothing.
  bool is_json_container = false;

  std::string pattern(const Specimen& observation, Fit fit) const;
  std::string words(const Specimen& observation) const;
};

ReplyField field_at(const Specimen& observation, Span mark);

/// The keys, as written, of the JSON object that a mark covers or lies in.
std::vector<std::string_view> keys_at(const Specimen& observation, Span mark);

}  // namespace wireprobe
