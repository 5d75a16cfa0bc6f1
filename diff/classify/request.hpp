#pragma once

#include <optional>
#include <vector>

#include "probe/protocol/reply.hpp"

namespace wireprobe {

/// What a probe has sent so far, as far as it helps to read and name the replies.
class Requests {
 public:
  explicit Requests(const Settings& settings);

  /// Call it for each step in turn.
  void add(const Step& step);

  const Hints& hints() const { return hints_; }

  /// The command, in capitals, that reply `index` of `count` on a connection answers in this step; or
  /// nothing.
  Bytes verb(std::string_view conn, std::size_t index, std::size_t count) const;

  /// Whether a word of a reply repeats data that was sent lately.
  bool echoes(std::string_view word) const;

  /// A failure's wording without what depends on the input, so that one cause has one gist.
  Bytes gist(std::string_view wording) const;

 private:
  Hints hints_;
  std::string_view eol_;
  const Step* step_ = nullptr;
  Bytes recent_;  ///< The end of what was sent. Long payloads count with their start only.
  std::size_t step_size_ = 0;
};

}  // namespace wireprobe
