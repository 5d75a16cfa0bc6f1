#pragma once

#include <set>
#include <span>
#include <vector>

#include "probe/protocol/tree.hpp"

namespace wireprobe {

/// Links the replies on one connection to its requests: by id where they have one, else in order.
class Pairing {
 public:
  explicit Pairing(std::span<const Message> requests) : requests_(requests) {}

  /// Takes in the requests that start by this step, and returns those that are new.
  std::span<const Message> begin_step(std::size_t step);
  std::span<const Message> begun() const { return requests_.first(begun_); }

  /// The first request that is owed a reply, or null.
  const Message* awaited() const { return owed_.empty() ? nullptr : *owed_.begin(); }
  std::vector<const Message*> unanswered() const;

  /// Sets Message::request, and notes that request as answered.
  void link(Message& reply);

 private:
  const Message* with_id(std::string_view id) const;

  std::span<const Message> requests_;
  std::size_t begun_ = 0;
  std::set<const Message*> owed_;
  std::set<const Message*> withdrawn_;
  std::set<std::pair<std::string_view, const Message*>> open_ids_;
};

}  // namespace wireprobe
