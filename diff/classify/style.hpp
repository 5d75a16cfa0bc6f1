#pragma once

#include <optional>
#include <vector>

#include "diff/classify/judge.hpp"

namespace wireprobe {

/// Gathers the many places where one point of style shows in a site's replies, to be judged as one.
class StyleTally {
 public:
  explicit StyleTally(Judge& judge) : judge_(judge) {}

  struct Aspect {
    Kind kind = Kind::whitespace;
    Protocol format = Protocol::text;
    std::string_view what;
    std::optional<Preset> hidden_by;

    bool operator==(const Aspect&) const = default;
  };

  /// One voice's part in one place.
  struct Showing {
    std::size_t voice = 0;
    std::string_view key;
    std::string_view label;  ///< The first one for a voice stands for it.
    Span mark;
  };

  /// Does nothing if the keys are alike.
  void add(const Aspect& aspect, const std::vector<Showing>& showings);
  void judge_all();

 private:
  struct Gathered {
    Aspect aspect;
    std::vector<Partition> partitions;
    std::vector<Bytes> labels;             ///< By voice.
    std::vector<std::vector<Span>> marks;  ///< By voice.
  };

  Judge& judge_;
  std::vector<Gathered> gathered_;
};

/// "JSON", "HTTP", "RESP", "text" or "bytes".
std::string_view format_title(Protocol format);

}  // namespace wireprobe
