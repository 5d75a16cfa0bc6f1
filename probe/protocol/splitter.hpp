#pragma once

#include <memory>
#include <vector>

#include "probe/protocol/dissector.hpp"

namespace wireprobe {

/// Cuts one direction of a connection into messages, by trying each protocol that it may be in.
class Splitter {
 public:
  explicit Splitter(const Dialogue& dialogue);

  /// The message at `from`: at worst, all up to `step_end` as one opaque node. Only a framed request goes on
  /// beyond that.
  Message next(const Reader& reader, std::size_t from, std::size_t step_end);

  /// Call it before each step.
  void begin_step() { wasted_attempts_ = 0; }

  /// See Dissector::name_reply().
  void name_reply(Message& reply, const Message* asked, const ReadContext& context);

 private:
  Dissector& dissector_of(const Registration& protocol);

  const Dialogue& dialogue_;
  std::vector<const Registration*> candidates_;
  std::vector<std::pair<const Registration*, std::unique_ptr<Dissector>>> opened_;
  int wasted_attempts_ = 0;
};

}  // namespace wireprobe
