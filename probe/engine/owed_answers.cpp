#include "probe/engine/owed_answers.hpp"

#include <algorithm>

namespace wireprobe {

void OwedAnswers::note_request(Instant sent) {
  requests_.push_back(sent);
  last_delay_.reset();
}

void OwedAnswers::note_answer(Instant came, bool after_sleep) {
  if (!after_sleep || requests_.empty()) return forget();
  last_delay_ = std::chrono::ceil<Duration>(came - requests_.front());
  requests_.pop_front();
}

Duration OwedAnswers::patience(Duration timeout) const {
  if (requests_.empty()) return {};
  // The steps may have been parts of one request, which has had its answer. A long wait would then only
  // record the server's idle timeout, which a prompter server is not given the time to show.
  return last_delay_ ? std::min(timeout, 2 * *last_delay_) : timeout;
}

}  // namespace wireprobe
