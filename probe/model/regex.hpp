#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "probe/model/basics.hpp"

namespace re2 {
class RE2;
}

namespace wireprobe {

/// An RE2 pattern, on bytes, unanchored. Cheap to copy and safe to share between threads.
class Regex {
 public:
  struct Match {
    Span whole;
    Span group;  ///< Group 1 if the pattern has one, else the whole match. Empty if it took no part.
  };

  /// Throws Error with RE2's reason if the pattern is invalid.
  explicit Regex(std::string_view pattern);

  std::optional<Match> search(std::string_view bytes, std::size_t from = 0) const;
  bool has_group() const;

  /// A pattern that matches exactly these bytes, in ASCII, with no more backslashes than it needs.
  static std::string quote(std::string_view bytes);

 private:
  std::shared_ptr<const re2::RE2> compiled_;
};

}  // namespace wireprobe
