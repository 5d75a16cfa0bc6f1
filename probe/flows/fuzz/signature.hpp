#pragma once

#include <string>
#include <vector>

#include "diff/finding.hpp"

namespace wireprobe {

/// What tells one cause from another, whatever the input: the kind, the subject, and for each pair of servers
/// whether they were apart and what each did. So it holds in another place where more servers take part.
struct Signature {
  std::vector<std::size_t> apart;     ///< Hashes, sorted.
  std::vector<std::size_t> together;  ///< Hashes, sorted.

  /// Whether this says all that `other` says.
  bool covers(const Signature& other) const;
  auto operator<=>(const Signature&) const = default;
};

/// For a difference between servers. What the labels seem to repeat of the request is left out.
Signature signature_of(Kind kind, std::string_view subject, const std::vector<Group>& groups);

/// Adds something that one server does, whatever the others do.
void add_trait(Signature& signature, Kind kind, std::size_t server, std::string_view trait);

}  // namespace wireprobe
