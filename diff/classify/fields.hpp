#pragma once

#include <vector>

#include "diff/classify/judge.hpp"
#include "diff/classify/style.hpp"

namespace wireprobe {

/// One voice's share of what is being compared.
struct Share {
  std::size_t voice = 0;
  const Message* message = nullptr;
  const Node* node = nullptr;  ///< Null for a member that this voice lacks.
};
using Shares = std::vector<Share>;

/// Walks the trees of messages that answer the same thing, in step, and puts each difference to the judge.
class FieldWalk {
 public:
  explicit FieldWalk(Judge& judge) : judge_(judge), style_(judge) {}

  /// `roots` are message `index` of `count`.
  void compare_messages(const Shares& roots, std::size_t index, std::size_t count);
  void finish() { style_.judge_all(); }

 private:
  /// One level of the way down to the nodes in hand.
  struct PathStep {
    const Node* node = nullptr;
    const Node* parent = nullptr;
    std::size_t index = 0;
  };

  // fields.cpp
  void compare(const Shares& shares);
  void compare_of_one_type(const Shares& shares);
  void compare_gaps(const Shares& shares);
  void compare_lists(const Shares& shares);
  void descend(const Shares& children, const Node& parent, std::size_t index);

  // members.cpp
  void compare_members(const Shares& parents, const Node* after = nullptr);
  void compare_member(const Shares& parents, const Shares& members);
  void compare_names(const Shares& members);
  void compare_key_order(const Shares& parents, const std::vector<Shares>& members);
  void pair_random_keys(std::vector<Shares>& members);
  Bytes cause_of(Node::Cause cause, const Share& share) const;

  // leaves.cpp
  void compare_leaves(const Shares& shares);
  bool compare_noisy_leaves(const Shares& shares, const Point& point);
  void compare_spelling(const Shares& shares);
  Partition leaf_groups(const Shares& shares) const;

  // paths.cpp
  /// With a stance for each share, marking its value.
  Point point_here(Kind kind, const Shares& shares, const Partition& groups) const;
  Bytes path(bool general) const;
  Bytes message_name() const;
  std::optional<Preset> hidden_by() const;

  Judge& judge_;
  StyleTally style_;
  const Shares* roots_ = nullptr;
  std::size_t index_ = 0;
  std::size_t count_ = 0;
  std::vector<PathStep> path_;
};

}  // namespace wireprobe
