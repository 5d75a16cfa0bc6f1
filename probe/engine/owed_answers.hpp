#pragma once

#include <deque>
#include <optional>

#include "probe/engine/system.hpp"

namespace wireprobe {

/// The requests on one connection that have had no answer yet. We cannot tell where a request ends, so each
/// step that sends counts as one, and each burst that comes after the server has slept as one answer.
class OwedAnswers {
 public:
  void note_request(Instant sent);
  /// Something has come. If the server had not slept since our last write, it answers all that is owed.
  void note_answer(Instant came, bool after_sleep);
  void forget() { requests_.clear(); }

  std::size_t count() const { return requests_.size(); }
  /// How long to listen for the next answer when the probe has ended.
  Duration patience(Duration timeout) const;

 private:
  std::deque<Instant> requests_;
  std::optional<Duration> last_delay_;  ///< Of an answer that has come since the last request.
};

}  // namespace wireprobe
