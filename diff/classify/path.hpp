#pragma once

#include <vector>

#include "diff/classify/point.hpp"
#include "probe/protocol/tree.hpp"

namespace wireprobe::classify {

/// One sample's node in what is being compared.
struct Field {
  std::size_t sample = 0;  ///< Index into Site::samples.
  const Message* message = nullptr;
  const Node* node = nullptr;  ///< Null for a member that this sample lacks.
};
using Fields = std::vector<Field>;

std::vector<std::size_t> samples_of(const Fields& fields);

/// The way down from the root of a message to the nodes in hand, which names the points found there.
class Path {
 public:
  struct Level {
    const Node* parent = nullptr;
    const Node* node = nullptr;
    std::size_t index = 0;
    bool is_random = false;  ///< Its index or its key is a matter of luck.
  };

  void start(const Fields& roots);
  void push(const Level& level) { levels_.push_back(level); }
  void pop() { levels_.pop_back(); }
  bool is_at_root() const { return levels_.empty(); }

  /// `.items[2].id`, or in general `.items[].id`.
  Bytes name(bool general = false) const;

  /// With a behaviour for each field, which has its value as label and marks.
  Point point(Kind kind, const Fields& fields, const Partition& groups) const;

  /// `key` is "field" or "unordered".
  Advice advice(std::string_view key) const;

 private:
  bool is_unnamed(const Field& field) const;

  std::string_view message_name_;
  std::vector<Level> levels_;
};

}  // namespace wireprobe::classify
