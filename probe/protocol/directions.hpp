#pragma once

#include <memory>
#include <optional>

#include "probe/protocol/pairing.hpp"
#include "probe/protocol/splitter.hpp"

namespace wireprobe {

/// With no messages yet. `bytes` must outlive it.
Dissection empty_dissection(std::string_view bytes, std::vector<Span> ignored = {});

/// All that the client sent in a dialogue. The result keeps `sent`, which Dialogue::sent must refer to.
Dissection read_requests(const Probe& probe, const Dialogue& dialogue, const DissectOptions& options,
                         std::shared_ptr<const Bytes> sent);

/// What the client sent in the dialogue's last turn, with each earlier turn read on its own for context.
Dissection read_last_turn(const Probe& probe, const Dialogue& dialogue);

/// Reads the replies of a dialogue, turn by turn. All that it is given must outlive it.
class ReplyDissector {
 public:
  ReplyDissector(const Probe& probe, const Dialogue& dialogue, const DissectOptions& options,
                 std::shared_ptr<const Dissection> requests);

  /// The turn that next() reads.
  std::size_t turn() const { return turn_; }
  Reply next();
  std::vector<const Message*> unanswered() const { return pairing_.unanswered(); }

 private:
  void read_up_to(std::size_t end, Reply& reply);
  void name_replies(Reply& reply);

  std::shared_ptr<const Dissection> requests_;
  ReadContext context_;
  Splitter splitter_;
  Pairing pairing_;
  std::size_t turn_ = 0;
};

}  // namespace wireprobe
