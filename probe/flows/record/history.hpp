#pragma once

#include <span>
#include <string>
#include <vector>

#include "probe/flows/record/sessions.hpp"
#include "probe/model/codings.hpp"
#include "probe/protocol/conversation.hpp"

namespace wireprobe::recorder {

/// Some bytes of a request that stand for a value.
struct Place {
  std::size_t conversation = 0;
  Span span;  ///< Within all that was sent on the connection.
  std::optional<Coding> coding;
};

/// The recorded traffic, cut into sessions and steps, and dissected.
class History {
 public:
  struct Heard {
    std::size_t conversation = 0;
    const Entry* entry = nullptr;
    const Reply* reply = nullptr;
  };
  struct StepView {
    std::size_t session = 0;
    std::size_t conversation = 0;       ///< Not for a wait.
    Span sent;                          ///< Within all that was sent on that connection.
    std::span<const Message> requests;  ///< Those that start here.
    std::vector<Heard> heard;           ///< Only where bytes came.
  };

  /// Sets `protocol` and `eol` from the traffic, unless `settings` has its own.
  History(Traffic traffic, const Settings& settings);
  History(const History&) = delete;

  const Traffic& traffic() const { return traffic_; }  ///< Without its events.
  const Settings& settings() const { return sessions_.probe.settings; }
  const std::vector<Span>& sessions() const { return sessions_.steps; }
  const Step& step(std::size_t index) const { return sessions_.probe.steps[index]; }
  const std::vector<StepView>& steps() const { return steps_; }
  const std::vector<Conversation>& conversations() const { return conversations_; }
  const std::vector<std::string>& warnings() const { return warnings_; }

  /// All that was sent on a connection.
  std::string_view sent(std::size_t conversation) const {
    return conversations_[conversation].requests->whole().bytes();
  }
  /// The step that sent the last byte of a place.
  std::size_t step_of(const Place& place) const;

 private:
  void read(const Settings& settings);
  std::string wireshark_protocol();
  std::string own_protocol() const;

  Traffic traffic_;
  Sessions sessions_;
  std::vector<Conversation> conversations_;
  std::vector<StepView> steps_;
  std::vector<std::string> warnings_;
};

}  // namespace wireprobe::recorder
