#pragma once

#include <vector>

#include "diff/classify/path.hpp"
#include "diff/classify/style.hpp"

namespace wireprobe::classify {

/// Walks the trees of messages that answer the same thing, in step, and puts each difference to the judge.
class FieldWalk {
 public:
  FieldWalk(Judge& judge, const NamedNodes& named) : judge_(judge), named_(named), style_(judge) {}

  void compare_messages(const Fields& roots);
  void finish() { style_.judge_all(); }

 private:
  // Those that return a partition give what Judge::rule() does: who is still compared with whom.

  // fields.cpp
  Partition compare(const Fields& fields);
  Partition compare_of_one_type(const Fields& fields);
  void compare_types(const Fields& fields, const Partition& types);
  void compare_gaps(const Fields& fields);
  void compare_framing(const Fields& fields);
  /// Returns whether a rule hides the fields, some of which may be absent.
  bool set_aside_hidden(const Fields& fields);

  // lists.cpp
  void compare_lists(const Fields& lists);
  void compare_elements(const Fields& lists);

  // members.cpp
  void compare_members(const Fields& parents);
  Partition compare_member(const Fields& parents, const Fields& members);
  void compare_presence(const Fields& parents, const Fields& members);
  void compare_replaced_flags(const Fields& parents, std::vector<Fields>& members);

  // random_keys.cpp
  std::vector<Fields> take_random_keys(const Fields& parents, std::vector<Fields>& members);
  void compare_with_random_keys(const Node& parent, const Fields& members);

  // keys.cpp
  void compare_names(const Fields& members, const Node& parent);
  void compare_key_order(const Fields& parents, const std::vector<Fields>& members);

  // leaves.cpp
  Partition compare_leaves(const Fields& leaves);
  void compare_binary(const Fields& leaves, const Point& whole);
  void compare_spelling(const Fields& leaves);

  // varying_leaves.cpp
  void compare_escapes(const Fields& leaves);
  /// `part` is Node::span, or Node::name for keys.
  void compare_varying(const Fields& fields, Point point, Span Node::* part = &Node::span);

  Judge& judge_;
  const NamedNodes& named_;
  StyleTally style_;
  Path path_;
};

inline bool is_opaque(const Field& leaf) { return leaf.node->form == Node::Form::opaque; }
/// Whether its value is not its bytes, as with a binary number.
inline bool has_meaning(const Node& leaf) { return leaf.meaning && leaf.meaning->value; }
bool is_present(const Field& field);
Fields present_in(Fields fields);

}  // namespace wireprobe::classify
